import picocolors from "picocolors";
import { printable } from "../base/diagnostics/render.js";
import { alignColumns, plural } from "../base/support/text.js";
import type { RunReport, StepReport } from "./model.js";
import { causesOf, count, duration, evidenceOf, kindOfRun, mostTelling, remark, spaced, verdictOf } from "./wording.js";

type Colours = ReturnType<typeof picocolors.createColors>;

const SCREENFUL = 40;

/** A name with a line break must not pass for a line of ours. */
const inline = (text: string): string => printable(text).replace(/[\n\t]/g, " ");

function paint(colours: Colours, status: string): string {
  if (status === "succeeded" || status === "passed") return colours.green(status);
  if (status === "skipped" || status === "pending") return colours.dim(status);
  return (["partial", "warned", "running"].includes(status) ? colours.yellow : colours.red)(status);
}

/** Aligned first and coloured then, since colour takes no room. The second column is a status. */
function statusTable(colours: Colours, rows: readonly string[][], rightAligned: number[] = []): string[] {
  const plain = rows.map((row) => row.map(inline));
  const start = 4 + plain.reduce((width, [name = ""]) => Math.max(width, name.length), 0);
  return alignColumns(plain, rightAligned).map((line, index) => {
    const status = plain[index]?.[1] ?? "";
    if (status === "status") return colours.dim(line);
    return line.slice(0, start) + (status && paint(colours, status)) + line.slice(start + status.length);
  });
}

function headline({ summary, metadata }: RunReport): string {
  const figures = [
    summary.containers !== null && plural(summary.containers, "container"),
    summary.records_in !== null && `${plural(summary.records_in, "sample")} read`,
    summary.records_out !== null &&
      `${plural(summary.records_out, "row")} ${metadata.dry_run ? "computed" : "written"}`,
    summary.retries > 0 && `${plural(summary.retries, "statement")} retried`,
  ];
  return figures.filter(Boolean).join(", ");
}

function stepLines({ steps, status }: RunReport, colours: Colours): string[] {
  const neverBegan = status !== "succeeded" && steps.every(({ attempts }) => attempts === 0);
  // A reconciliation that got as far as a verdict is shown with it.
  const listed = steps.filter((step) => step.implementation.strategy !== "comparison" || step.status !== "succeeded");
  if (neverBegan || listed.length === 0) return [];
  const shown = mostTelling(listed, SCREENFUL);
  const row = (step: StepReport): string[] => [
    step.step_id,
    spaced(step.status),
    count(step.records_out),
    spaced(step.implementation.strategy),
    remark(step),
  ];
  const hidden = listed.length - shown.length;
  return [
    ...statusTable(colours, [["step", "status", "rows", "strategy", "note"], ...shown.map(row)], [2]),
    ...(hidden > 0 ? [`  … and ${plural(hidden, "more step")}; --format json lists all`] : []),
  ];
}

function validationLines({ validations }: RunReport, colours: Colours): string[] {
  const shown =
    validations.length > SCREENFUL
      ? validations.toSorted((a, b) => Number(a.passed) - Number(b.passed)).slice(0, SCREENFUL)
      : validations;
  const rows = shown.flatMap((each) => [
    [`${each.kind === "check" ? "check" : "reconcile"} ${each.name}`, verdictOf(each), evidenceOf(each)],
    ...(each.kind === "check" ? [] : causesOf(each.metrics).map((cause) => ["", "", cause])),
  ]);
  const hidden = validations.length - shown.length;
  return [...statusTable(colours, rows), ...(hidden > 0 ? [`  … and ${plural(hidden, "more verdict")}`] : [])];
}

/** A summary for a terminal. Diagnostics are not part of it: see `renderDiagnostic`. */
export function renderText(report: RunReport, options: { colour?: boolean } = {}): string {
  const colours = picocolors.createColors(options.colour ?? false);
  const { status, metadata, duration_seconds: seconds } = report;
  const time = seconds === null ? `since ${report.started_at}` : `in ${duration(seconds)}`;
  const isStored = metadata.gold !== null && report.state_transitions.some(({ withheld }) => !withheld);
  const sections = [
    [
      `${colours.bold(inline(report.pipeline_id))}: ${paint(colours, spaced(status))} ${time} (${kindOfRun(report)})`,
      headline(report),
    ],
    stepLines(report, colours),
    validationLines(report, colours),
    report.recommendations.map(({ code, message }) => `${colours.cyan(`tip[${code}]`)}: ${inline(message)}`),
    [
      isStored && `Gold: ${inline(metadata.gold ?? "")}_*`,
      ...report.backend_runs.map(({ url }) => url && `Run: ${inline(url)}`),
    ],
  ];
  return `${sections
    .map((lines) => lines.filter(Boolean).join("\n"))
    .filter(Boolean)
    .join("\n\n")}\n`;
}
