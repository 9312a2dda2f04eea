import picocolors from "picocolors";
import { printable } from "../diagnostics/render.js";
import { alignColumns, plural } from "../support/text.js";
import type { RunReport, StepReport, StepStatus, Validation } from "./model.js";

const count = (value: number | null): string => value?.toLocaleString("en-US") ?? "";
const seconds = (value: number | null): string => (value === null ? "" : `${value.toFixed(1)} s`);
const percent = (share: number): string => `${Number((share * 100).toPrecision(6))}%`;

function headline({ summary, metadata }: RunReport): string {
  const figures = [
    summary.containers === null ? undefined : plural(summary.containers, "container"),
    summary.records_in === null ? undefined : `${plural(summary.records_in, "sample")} read`,
    summary.records_out === null
      ? undefined
      : `${plural(summary.records_out, "row")} ${metadata.dry_run ? "computed" : "written"}`,
  ];
  return figures.filter((figure) => figure !== undefined).join(", ");
}

function remark({ reason, metadata: { inside_bins: inside, outside_bins: outside } }: StepReport): string {
  const lost =
    outside && inside !== undefined && inside !== null && inside + outside > 0 ? outside / (inside + outside) : 0;
  return [reason, lost > 0 && `${Number((lost * 100).toPrecision(2))}% outside the bins`].filter(Boolean).join("; ");
}

function verdict({ passed, pass_rate: rate, threshold }: Validation): string {
  return `${passed ? "passed" : "failed"}: ${rate === null ? "no data" : `true for ${percent(rate)} of the time`}, needs ${percent(threshold)}`;
}

const STEP_HEADER = ["step", "status", "rows", "strategy", "note"];
const stepRow = (step: StepReport): string[] => [
  step.step_id,
  step.status,
  count(step.records_out),
  step.implementation.strategy.replaceAll("_", " "),
  remark(step),
];

const SCREENFUL = 40;

/** Of a long report, first what went wrong, then what was stored. None if the run never got to its steps. */
function stepsToShow({ steps, status }: RunReport): readonly StepReport[] {
  if (status !== "succeeded" && steps.every((step) => step.status === "skipped")) return [];
  const rank = (step: StepReport): number =>
    step.error_message ? 0 : step.implementation.strategy === "inlined" ? 2 : 1;
  return steps.length <= SCREENFUL ? steps : steps.toSorted((a, b) => rank(a) - rank(b)).slice(0, SCREENFUL);
}

/** A summary for a terminal. Diagnostics are not part of it: see `renderDiagnostic`. */
export function renderText(report: RunReport, options: { colour?: boolean } = {}): string {
  const colours = picocolors.createColors(options.colour ?? false);
  const paint = (status: StepStatus, text: string): string =>
    (status === "succeeded" ? colours.green : status === "skipped" ? colours.dim : colours.red)(text);
  const { status, metadata, validations } = report;
  const mode = metadata.dry_run ? "dry" : (report.state_transitions[0]?.effective_mode ?? report.intent);
  const steps = stepsToShow(report);
  const hidden = steps.length > 0 ? report.steps.length - steps.length : 0;
  const sections = [
    [
      `${colours.bold(printable(report.pipeline_id))}: ${paint(status, status.replace("_", " "))} in ${seconds(report.duration_seconds)} (${mode} run on ${metadata.engine})`,
      headline(report),
    ],
    steps.length > 0
      ? alignColumns(
          [STEP_HEADER, ...steps.map(stepRow)].map((row) => row.map(printable)),
          [2],
        )
      : [],
    hidden > 0 ? [`  … and ${plural(hidden, "more step")}; --format json lists all`] : [],
    alignColumns(validations.map((each) => [`check ${printable(each.name)}`, verdict(each)])),
    metadata.gold && !metadata.dry_run && report.state_transitions.some(({ withheld }) => !withheld)
      ? [`Gold: ${printable(metadata.gold)}_*`]
      : [],
  ];
  return `${sections
    .map((lines) => lines.filter(Boolean).join("\n"))
    .filter(Boolean)
    .join("\n\n")}\n`;
}

export function renderJson(report: RunReport): string {
  return `${JSON.stringify(report, null, 2)}\n`;
}

const escapeHtml = (text: string): string => text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

function htmlTable(title: string, header: string[], rows: string[][]): string {
  const line = (tag: string, cells: string[]): string =>
    `<tr>${cells.map((cell) => `<${tag}>${escapeHtml(cell)}</${tag}>`).join("")}</tr>`;
  return rows.length > 0
    ? `<h2>${title}</h2>\n<table>\n${[line("th", header), ...rows.map((row) => line("td", row))].join("\n")}\n</table>\n`
    : "";
}

/** The run as one offline page. */
export function renderHtml(report: RunReport): string {
  const title = escapeHtml(`${report.pipeline_id}: ${report.status}`);
  const findings = report.diagnostics.map(({ severity, code, message, position }) => [
    severity,
    code,
    message,
    position ? `${position.file}:${position.line}` : "",
  ]);
  const units = report.units.map((unit) => [
    unit.unit_id,
    unit.status,
    seconds(unit.duration_seconds),
    unit.step_ids.join(", "),
  ]);
  return [
    `<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<title>${title}</title>\n`,
    "<style>body { font: 15px system-ui, sans-serif; margin: 2rem } table { border-collapse: collapse } ",
    "th, td { border-bottom: 1px solid #ddd; padding: .3rem .8rem; text-align: left; vertical-align: top }</style>\n",
    `<h1>${title}</h1>\n<p>${escapeHtml([`Run ${report.run_id}`, seconds(report.duration_seconds), headline(report)].filter(Boolean).join(", "))}</p>\n`,
    htmlTable("Findings", ["severity", "code", "message", "where"], findings),
    htmlTable(
      "Checks",
      ["check", "verdict"],
      report.validations.map((each) => [each.name, verdict(each)]),
    ),
    htmlTable("Steps", STEP_HEADER, report.steps.map(stepRow)),
    htmlTable("Units", ["unit", "status", "time", "steps"], units),
    "</html>\n",
  ].join("");
}
