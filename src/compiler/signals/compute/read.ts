import { at, groupBy, present, unique, uniqueBy } from "../../../base/support/collections.js";
import type { Definition } from "../../../language/ir/report.js";
import { END_OF_TIME, type Track } from "../../../language/ir/track.js";
import * as S from "../../../sql/build.js";
import type { Query, Relation } from "../../../sql/tree.js";
import type { Lowering } from "../context.js";
import { isSampled } from "../optimizer/formula-facts.js";
import { binsOf, CHANNEL_SUMMARIES, type Operator, rowsOf } from "../optimizer/operators.js";
import { histogramsOf } from "../optimizer/track-index.js";
import { inputOf, resultTable, resultWith } from "../results.js";
import { attributeColumn } from "../silver/containers.js";
import { isOneOf, pointRows, samplesWithData } from "../silver/samples.js";

export const ALL_TIME = { tstart: S.cast(-END_OF_TIME, "bigint"), tend: S.cast(END_OF_TIME, "bigint") };
export const NO_TEXT = { text_value: S.nothing("string") };

/** The columns of a track's rows, except for `text_value`, which not every relation has. */
export const TRACK_COLUMNS = ["node", "container_id", "tstart", "tend", "value"];

/** The columns that `binTotals` describes. */
export const BIN_COLUMNS = ["definition_key", "container_id", "x_bin", "y_bin", "amount"];

/** The rows of bins or of pools, for these definitions and maybe others. An empty bin has no row. */
export function readBinTotals(lowering: Lowering, definitions: readonly Definition[], columns = BIN_COLUMNS): Query {
  const products = definitions.flatMap(histogramsOf).map(binsOf);
  const providers = unique(products.map((product) => present(lowering.schedule.providerOf(product))));
  return S.unionAll(providers.map((operator) => S.select(columns, { from: resultTable(lowering, operator) })));
}

/** A row for each whole channel, container and value range, from which samples are counted and inspected. */
export const channelSummaries = (lowering: Lowering): Query =>
  S.selectAll(resultWith(lowering, CHANNEL_SUMMARIES), S.gt("node", 0));

/** This is added to the number of a channel's stretches, since one sort may take both them and the channel's samples. */
export const STRETCHES_OFFSET = 1_000_000_000;

/** The stretches that `reader` takes in place of the samples of these channels, as rows of a track. */
export function readStretches(lowering: Lowering, reader: Operator, channels: readonly Track[]): Query {
  return S.select([{ node: S.add("r.node", STRETCHES_OFFSET) }, ...TRACK_COLUMNS.slice(1), NO_TEXT], {
    from: [inputOf(lowering, reader, "stretches"), "r"],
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

/** Rows of `(node, container_id, tstart, tend, value, text_value)`, each with a value and a length. */
export function readTracks(lowering: Lowering, wanted: readonly Track[]): Query {
  const tracks = uniqueBy(wanted, ({ key }) => key);
  const groups = groupBy(tracks, (track) => originOf(lowering, track).name);
  return S.unionAll([...groups.values()].map((group) => originOf(lowering, at(group, 0)).read(group)));
}

/** Where a track's rows are. Tracks whose origins have the same name are read by one query. */
interface Origin {
  readonly name: string;
  read(tracks: readonly Track[]): Query;
}

function originOf(lowering: Lowering, track: Track): Origin {
  switch (track.kind) {
    case "channel":
      return isSampled(track)
        ? { name: "samples", read: (tracks) => S.select(["*", NO_TEXT], { from: samplesWithData(lowering, tracks) }) }
        : { name: "points", read: (tracks) => pointRows(lowering, tracks) };
    case "span":
    case "always":
    case "attribute":
      return { name: track.key, read: () => containerRows(lowering, track) };
    case "runs":
    case "reshape":
    case "grid":
    case "chain":
    case "swings":
    case "reduce":
    case "measure": {
      const result = resultWith(lowering, rowsOf(track));
      return { name: result.name.join("."), read: (tracks) => S.selectAll(result, isOneOf(lowering, "node", tracks)) };
    }
  }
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
