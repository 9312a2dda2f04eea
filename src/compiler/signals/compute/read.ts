import { at, groupBy, uniqueBy } from "../../../base/support/collections.js";
import { END_OF_TIME, type Track } from "../../../language/ir/track.js";
import * as S from "../../../sql/build.js";
import type { Query, Relation, Table } from "../../../sql/tree.js";
import type { Lowering } from "../context.js";
import { isSampled } from "../optimizer/formula-facts.js";
import type { ScanWork } from "../optimizer/scans.js";
import { attributeColumn } from "../silver/containers.js";
import { isOneOf, pointRows, sampleRows } from "../silver/samples.js";

export const ALL_TIME = { tstart: S.cast(-END_OF_TIME, "bigint"), tend: S.cast(END_OF_TIME, "bigint") };
export const NO_TEXT = { text_value: S.nothing("string") };

/** The columns of a track's rows, from a relation that has all but `text_value`. */
export const TRACK_COLUMNS = ["node", "container_id", "tstart", "tend", "value"];

export const levelTable = (level: number): string => `level_${level}`;

export type ScanPart = "cells" | "bins" | "values";

const scanTableName = ({ name }: ScanWork, part: ScanPart): string => `${name}_${part}`;

export const scanTable = ({ layout }: Lowering, scan: ScanWork, part: ScanPart): Table =>
  layout.scratch(scanTableName(scan, part));

/** The first scan's cells of whole channels, from which samples are counted and inspected. */
export const channelCells = (lowering: Lowering): Query =>
  S.selectAll(scanTable(lowering, at(lowering.schedule.scans, 0), "cells"), S.gt("node", 0));

/** A channel's runs go by this much more than its number, since one sort may take both them and its samples. */
export const RUNS_OFFSET = 1_000_000_000;

export function readRuns(lowering: Lowering, channels: readonly Track[]): Query {
  return S.select([{ node: S.add("r.node", RUNS_OFFSET) }, ...TRACK_COLUMNS.slice(1), NO_TEXT], {
    from: [lowering.layout.scratch("runs"), "r"],
    where: isOneOf(lowering, "r.node", channels),
  });
}

/** The selected containers for which something is computed. */
export function containersToCompute({ layout, mode }: Lowering): Relation {
  if (mode.kind !== "incremental") return layout.scratch("containers");
  const hasWork = S.semiJoin(
    layout.scratch("work"),
    "w",
    S.matching("w", "c", "container_id"),
    S.isNull("w.copy_from"),
  );
  return S.select(["c.*"], { from: [layout.scratch("containers"), "c"], joins: [hasWork] });
}

/** The name of the scratch table that holds a computed track. */
export function tableOfTrack({ schedule }: Lowering, track: Track): string {
  const scan = schedule.scanOf(track);
  return scan ? scanTableName(scan, "values") : levelTable(schedule.levelOf(track));
}

/** Rows of `(node, container_id, tstart, tend, value, text_value)`, each with a value and a length. */
export function readTracks(lowering: Lowering, wanted: readonly Track[]): Query {
  const { layout } = lowering;
  const originOf = (track: Track): string => {
    if (track.kind === "channel") return isSampled(track) ? "samples" : "points";
    if (["span", "always", "attribute"].includes(track.kind)) return track.key;
    return tableOfTrack(lowering, track);
  };
  const read = ([origin, tracks]: [string, Track[]]): Query => {
    if (origin === "points") return pointRows(lowering, tracks);
    if (origin === at(tracks, 0).key) return containerRows(lowering, at(tracks, 0));
    if (origin !== "samples") return S.selectAll(layout.scratch(origin), isOneOf(lowering, "node", tracks));
    const where = S.and(S.gt("tend", "tstart"), S.isNotNull("value"));
    return S.select([...TRACK_COLUMNS, NO_TEXT], { from: sampleRows(lowering, tracks), where });
  };
  return S.unionAll(
    [
      ...groupBy(
        uniqueBy(wanted, ({ key }) => key),
        originOf,
      ),
    ].map(read),
  );
}

function containerRows(lowering: Lowering, track: Track): Query {
  const stored = track.kind === "attribute" ? S.column(attributeColumn(lowering, track)) : undefined;
  const times = track.kind === "span" ? { tstart: "span_start", tend: "span_end" } : ALL_TIME;
  const content = track.holdsText
    ? { value: S.nothing("double"), text_value: stored }
    : { value: stored ?? S.double(1), ...NO_TEXT };
  return S.select([{ node: lowering.schedule.numberOf(track) }, "container_id", times, content], {
    from: containersToCompute(lowering),
    where: track.kind === "span" ? S.gt("span_end", "span_start") : stored && S.isNotNull(stored),
  });
}
