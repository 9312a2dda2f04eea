import { CATALOGUE, type DiagnosticKind } from "../../base/diagnostics/catalogue.js";
import { at } from "../../base/support/collections.js";
import { plural } from "../../base/support/text.js";
import { definitionsOf } from "../../language/ir/report.js";
import { describeSelector } from "../../language/ir/track.js";
import type { Recommendation, StepReport } from "../../run-report/model.js";
import { percent, shareOutsideBins } from "../../run-report/wording.js";
import type { Observed } from "./observed.js";

const MUCH_OUTSIDE_BINS = 0.1;
/** Fewer samples than this are sorted in well under a second. */
const SAMPLES_WORTH_NOT_SORTING = 1_000_000;
const MOST_OF_A_KIND = 10;

const advise = (kind: DiagnosticKind, stepId: string, message: string): Recommendation => ({
  code: CATALOGUE[kind].code,
  message,
  step_id: stepId,
});

/** Advice from what this run measured. It changes neither a result nor the status. */
export function recommendationsOf(observed: Observed, steps: readonly StepReport[]): Recommendation[] {
  if (!observed.isCounted) return [];
  return [rareChannels(observed), narrowBins(steps), forcedSorts(observed, steps)].flatMap((found) =>
    found.slice(0, MOST_OF_A_KIND),
  );
}

function rareChannels({ record, log }: Observed): Recommendation[] {
  const { report, schedule } = record.prepared?.lowering ?? {};
  const { containers } = log;
  if (!report || !schedule || containers === null) return [];
  const used = new Set(schedule.tracks.map(({ key }) => key));
  return report.channels.flatMap(({ track, optional }) => {
    const found = log.containersWith(track);
    if (optional || !used.has(track.key) || found === null || 2 * found >= containers) return [];
    const signal = report.signals.find(
      ({ term }) => term.formula.kind === "input" && term.formula.track.key === track.key,
    );
    const message = `${describeSelector(track.selector)} is missing from ${(containers - found).toLocaleString("en-US")} of ${plural(containers, "container")}. If it has another name there, use an alias; if not, mark its signal { optional: true }.`;
    return [advise("rareChannel", (signal ?? at(schedule.usersOf(track), 0)).stepId, message)];
  });
}

function narrowBins(steps: readonly StepReport[]): Recommendation[] {
  return steps
    .map((step) => ({ step, share: shareOutsideBins(step) }))
    .filter(({ share }) => share >= MUCH_OUTSIDE_BINS)
    .sort((a, b) => b.share - a.share)
    .map(({ step, share }) =>
      advise(
        "narrowBins",
        step.step_id,
        `${percent(share, 2)} of the weight of \`${step.step_name}\` lies outside its bins. Widen them, or end them with -inf and inf.`,
      ),
    );
}

/** Only histograms get this advice, since only they can be rewritten so that they need no sort. */
function forcedSorts({ record }: Observed, steps: readonly StepReport[]): Recommendation[] {
  const operators = record.prepared?.lowering.schedule.operators ?? [];
  const binnings = operators.flatMap((operator) =>
    operator.kind === "timeline_histograms" ? operator.histograms : [],
  );
  const rewritable = definitionsOf(record.project.report.definitions, "histogram", "histogram2d").filter(
    ({ weight }) => weight.type !== "histogram_rainflow",
  );
  const sorted = new Set(binnings.map(({ consumer }) => consumer.stepId));
  const advised = new Set(rewritable.map(({ stepId }) => stepId).filter((stepId) => sorted.has(stepId)));
  return steps
    .filter(({ step_id, records_in }) => advised.has(step_id) && (records_in ?? 0) >= SAMPLES_WORTH_NOT_SORTING)
    .sort((a, b) => (b.records_in ?? 0) - (a.records_in ?? 0))
    .map(({ step_id, step_name, records_in }) =>
      advise(
        "forcedSort",
        step_id,
        `\`${step_name}\` had ${plural(records_in ?? 0, "sample")} sorted. One whose bins and weight follow from the values of a single channel needs no sort.`,
      ),
    );
}
