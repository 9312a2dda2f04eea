import { unique } from "../../base/support/collections.js";
import type { Definition } from "../../language/ir/report.js";
import type { Track } from "../../language/ir/track.js";
import type { Table } from "../../sql/tree.js";
import { stage, type Units } from "../plan/units.js";
import { definitionsIn } from "../storage/columns.js";
import { FACTS } from "../storage/entities.js";
import { stagedFacts } from "../storage/facts.js";
import { raiseLoggedErrors } from "../storage/run-log.js";
import { sampleFindings } from "../storage/sample-findings.js";
import { inputsToRead, workList } from "../storage/work-list.js";
import { coarseRuns } from "./compute/coarse.js";
import { timelineHistograms } from "./compute/histograms.js";
import { lowerLevel } from "./compute/levels.js";
import { levelTable, type ScanPart, scanTable } from "./compute/read.js";
import { Scan } from "./compute/scan.js";
import type { Lowering } from "./context.js";
import type { Consumer } from "./optimizer/runs-first.js";
import type { ScanWork } from "./optimizer/scans.js";
import { resolvedChannels } from "./silver/channels.js";
import { selectedContainers } from "./silver/containers.js";
import { samplesFromPoints } from "./silver/samples.js";

/** The stage phase: everything is computed into scratch tables. The guard is the unit before these. */
export function addStages(lowering: Lowering, units: Units): void {
  addWorkList(lowering, units);
  addRawSamples(lowering, units);
  const [first, second] = lowering.schedule.scans;
  const scanFirst = (): void => {
    if (first) addScan(lowering, units, first);
    addInspection(lowering, units);
  };
  const waitsForEvents = first?.views.some(({ mask }) => mask);
  if (!waitsForEvents) scanFirst();
  addRuns(lowering, units);
  addLevels(lowering, units);
  if (waitsForEvents) scanFirst();
  if (second) addScan(lowering, units, second);
  addTimelineHistograms(lowering, units);
  for (const entity of Object.values(FACTS)) {
    const definitions = definitionsIn(lowering, entity);
    if (definitions.length === 0) continue;
    units.add({
      id: `stage_${entity.name}`,
      phase: "stage",
      strategy: "facts",
      entity,
      reason: `These steps write to ${entity.name}, which changes in one transaction.`,
      definitions,
      statements: [
        stage(`The new rows of ${entity.name}`, lowering.layout.staged(entity), stagedFacts(lowering, entity)),
      ],
    });
  }
}

function addWorkList(lowering: Lowering, units: Units): void {
  const { layout, mode } = lowering;
  const inputs = {
    containers: layout.scratch("containers"),
    channels: layout.scratch("channels"),
    state: layout.state,
  };
  units.add({
    id: "sources",
    phase: "stage",
    strategy: "bookkeeping",
    reason: "Selectors are resolved on the small tables, and their ids then prune the samples.",
    after: ["guard"],
    once: true,
    statements: [
      stage("The selected containers", inputs.containers, selectedContainers(lowering)),
      stage(
        "The channel that each selector finds in each container",
        inputs.channels,
        resolvedChannels(lowering, inputs.containers),
      ),
    ],
  });
  const narrowing =
    mode.kind === "incremental"
      ? [stage("The channels that have to be read", layout.scratch("inputs"), inputsToRead(lowering))]
      : [];
  units.add({
    id: "work_list",
    role: "work_list",
    phase: "stage",
    strategy: "bookkeeping",
    reason: "Decides which definition is computed for which container.",
    statements: [stage("The work list", layout.scratch("work"), workList(lowering, inputs)), ...narrowing],
  });
}

const usersOf = ({ schedule }: Lowering, tracks: readonly Track[]): Definition[] =>
  unique(tracks.flatMap((track) => schedule.usersOf(track)));

function addRawSamples(lowering: Lowering, units: Units): void {
  const { layout, schedule, settings } = lowering;
  const { channels } = schedule;
  if (!settings.source.isRaw || channels.length === 0) return;
  units.add({
    id: "raw_samples",
    phase: "stage",
    strategy: "timeline",
    reason: "RAW points are sorted into samples once, for all steps.",
    definitions: usersOf(lowering, channels),
    statements: [stage("Samples from RAW points", layout.scratch("samples"), samplesFromPoints(lowering, channels))],
  });
}

function addScan(lowering: Lowering, units: Units, work: ScanWork): void {
  const scan = new Scan(lowering, work);
  const histograms = [...work.histograms.values()].map(({ histogram }) => histogram);
  const reductions = [...work.reductions.values()].map(({ track }) => track);
  const isFirst = work === lowering.schedule.scans[0];
  const table = (part: ScanPart): Table => scanTable(lowering, work, part);
  units.add({
    id: work.name,
    phase: "stage",
    strategy: "grouped_scan",
    reason: isFirst
      ? "Work on one channel that needs no order shares one pass over the samples, which also counts and inspects them."
      : "Work on one channel during events shares a second pass, since the first cannot wait for the events.",
    definitions: [...histograms, ...usersOf(lowering, reductions)],
    statements: [
      ...(scan.masks.areUsed ? scan.masks.tables().map((each) => stage(...each)) : []),
      stage(
        "Group the samples of each channel into the cells that its steps can tell apart",
        table("cells"),
        scan.cells(),
      ),
      ...(histograms.length > 0 ? [stage("Add cells up into bins", table("bins"), scan.histogramTotals())] : []),
      ...(reductions.length > 0 ? [stage("Add cells up into statistics", table("values"), scan.reductions())] : []),
    ],
  });
}

function addRuns(lowering: Lowering, units: Units): void {
  const { levels, timelineHistograms: histograms, runsFirst } = lowering.schedule;
  if (runsFirst.channels.length === 0) return;
  const readsRuns = (consumer: Consumer): boolean => runsFirst.of(consumer).length > 0;
  units.add({
    id: "runs",
    phase: "stage",
    strategy: "runs_first",
    reason: "These see only bins or conditions of a channel, so its samples are sorted once, and joined into runs.",
    definitions: [...usersOf(lowering, levels.flat().filter(readsRuns)), ...histograms.filter(readsRuns)],
    statements: [
      stage("Join neighbouring samples that are alike", lowering.layout.scratch("runs"), coarseRuns(lowering)),
    ],
  });
}

function addInspection(lowering: Lowering, units: Units): void {
  const query = sampleFindings(lowering);
  if (!query) return;
  units.add({
    id: "inspect_samples",
    role: "inspection",
    phase: "stage",
    strategy: "bookkeeping",
    reason: "Samples that contradict the time unit stop the run before gold changes.",
    statements: [
      {
        purpose: "Record findings about the samples",
        sql: { kind: "insert", table: lowering.layout.log, query },
      },
      { purpose: "Stop if one is an error", sql: raiseLoggedErrors(lowering) },
    ],
  });
}

function addLevels(lowering: Lowering, units: Units): void {
  const { layout, schedule } = lowering;
  for (const [index, tracks] of schedule.levels.entries()) {
    const level = index + 1;
    units.add({
      id: `timeline_${level}`,
      phase: "stage",
      strategy: "timeline",
      reason: `These need samples or instances in order of time, and ${level === 1 ? "no earlier sorted result" : `a result of timeline_${index}`}.`,
      definitions: usersOf(lowering, tracks),
      statements: [
        stage(
          `Instances and series at depth ${level}`,
          layout.scratch(levelTable(level)),
          lowerLevel(lowering, tracks),
        ),
      ],
    });
  }
}

function addTimelineHistograms(lowering: Lowering, units: Units): void {
  const { layout, schedule } = lowering;
  if (schedule.timelineHistograms.length === 0) return;
  units.add({
    id: "timeline_histograms",
    phase: "stage",
    strategy: "timeline",
    reason: "These histograms combine several channels or events, which are sorted onto one timeline.",
    definitions: schedule.timelineHistograms,
    statements: [stage("Add pieces up into bins", layout.scratch("timeline_bins"), timelineHistograms(lowering))],
  });
}
