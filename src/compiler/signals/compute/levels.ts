import { LIMITS } from "../../../base/support/limits.js";
import { plural } from "../../../base/support/text.js";
import type { Formula } from "../../../language/ir/formula.js";
import { inputsMayOverlap, type Track, type TrackOf } from "../../../language/ir/track.js";
import * as S from "../../../sql/build.js";
import type { Query, Table } from "../../../sql/tree.js";
import { coded } from "../../storage/raise.js";
import type { Lowering } from "../context.js";
import { readsOtherPieces } from "../optimizer/formula-facts.js";
import type { OperatorOf, Sorted } from "../optimizer/operators.js";
import { joinStretches } from "../rows/join-stretches.js";
import { joinAsTheyCome } from "../rows/join-unsorted.js";
import { Relations } from "../rows/relations.js";
import { RowProgram } from "../rows/row-program.js";
import { lowerChains } from "./chains.js";
import { measured } from "./measures.js";
import { NO_TEXT, TRACK_COLUMNS } from "./read.js";
import { lowerReductions } from "./reductions.js";
import { lowerSwings } from "./swings.js";
import { type Timeline, timelines } from "./timeline.js";

type ComputedKind = Exclude<Track["kind"], "channel" | "attribute" | "span" | "always">;
type OfPieces = TrackOf<"runs" | "reshape" | "grid">;
type Member<T extends OfPieces> = { track: T; label: string; formulas: Formula[]; stretched: readonly Track[] };

/** The rows of all tracks of one level. */
export function timelineLevel(lowering: Lowering, operator: OperatorOf<"timeline_level">): Query {
  const { schedule } = lowering;
  const relations = new Relations();
  const only = <Kind extends Track["kind"]>(kind: Kind): Sorted<TrackOf<Kind>>[] =>
    operator.tracks.filter((sorted): sorted is Sorted<TrackOf<Kind>> => sorted.consumer.kind === kind);
  const tracksOf = <Kind extends Track["kind"]>(kind: Kind): TrackOf<Kind>[] =>
    only(kind).map(({ consumer }) => consumer);
  const fromPieces = <T extends OfPieces>(
    some: Sorted<T>[],
    lower: (pipeline: Timeline<Member<T>>, pieces: Table) => Query,
  ): Query[] => {
    const members = some.map(({ consumer: track, stretched }) => ({
      track,
      label: schedule.nameOf(track),
      formulas: [track.of],
      stretched,
    }));
    return timelines(lowering, operator, relations, members, ({ track }) => String(sortsItsPieces(track))).map(
      (pipeline) => {
        const rows = relations.add(pipeline.name, lower(pipeline, valuedPieces(lowering, pipeline)));
        return S.select([...TRACK_COLUMNS, NO_TEXT], { from: rows });
      },
    );
  };
  const queries: Record<ComputedKind, Query[]> = {
    runs: fromPieces(only("runs"), (pipeline, pieces) => joined(lowering, pipeline, pieces)),
    reshape: fromPieces(only("reshape"), (pipeline, pieces) => reshaped(lowering, pipeline, pieces)),
    grid: fromPieces(only("grid"), cutIntoSteps),
    chain: lowerChains(lowering, relations, tracksOf("chain")),
    swings: lowerSwings(lowering, operator, relations, tracksOf("swings")),
    reduce: lowerReductions(lowering, operator, relations, only("reduce")),
    measure: lowerMeasures(lowering, relations, tracksOf("measure")),
  };
  return relations.finish(S.unionAll(Object.values(queries).flat()));
}

const sortsItsPieces = (track: OfPieces): boolean =>
  track.kind === "reshape" && readsOtherPieces(Object.values(track.into));

/** The pieces on which a track's formula has data, with its `value` and the track's `node`. */
function valuedPieces<T extends OfPieces>({ schedule }: Lowering, pipeline: Timeline<Member<T>>): Table {
  pipeline.column("node", ({ track }) => schedule.numberOf(track));
  const pieces = pipeline.pieces();
  const program = new RowProgram();
  const value = pipeline.value("value", program, ({ track }) => track.of);
  const rows = S.select(["*", { value }], { from: program.apply(pipeline.relations, pipeline.name, pieces) });
  return pipeline.add("values", S.selectAll(rows, S.isNotNull("value")));
}

function joined({ layout }: Lowering, pipeline: Timeline<Member<TrackOf<"runs">>>, pieces: Table): Query {
  const { relations, name, members } = pipeline;
  if (!layout.dialect.streamsWindows || members.some(({ track }) => inputsMayOverlap(track.of)))
    return joinStretches(relations, name, pieces, ["timeline"]);
  // Pieces mostly come in order of time, so this leaves few rows to sort.
  return joinStretches(relations, name, pipeline.add("joined", joinAsTheyCome(relations, name, pieces, ["value"])));
}

function reshaped({ layout }: Lowering, pipeline: Timeline<Member<TrackOf<"reshape">>>, pieces: Table): Query {
  const program = new RowProgram("new_");
  const part = (name: "start" | "end" | "value"): S.In =>
    program.bind(
      name,
      pipeline.value(`new_${name}`, program, ({ track }) => track.into[name]),
    );
  const [tstart, tend, value] = [part("start"), part("end"), part("value")];
  const spanned = S.select(["p.*", "c.span_start", "c.span_end"], {
    from: [pieces, "p"],
    joins: [S.join(layout.scratch("containers"), "c", S.matching("c", "p", "container_id"))],
  });
  const from = program.reads("span_start") || program.reads("span_end") ? pipeline.add("in_span", spanned) : pieces;
  const rows = S.select(["node", "container_id", { new_start: tstart, new_end: tend, new_value: value }], {
    from: program.apply(pipeline.relations, `${pipeline.name}_neighbours`, from),
  });
  return S.select(["node", "container_id", { tstart: "new_start", tend: "new_end", value: "new_value" }], {
    from: rows,
    where: S.and(S.isNotNull("new_value"), S.gt("new_end", "new_start")),
  });
}

function cutIntoSteps(pipeline: Timeline<Member<TrackOf<"grid">>>, pieces: Table): Query {
  const step = pipeline.parameter("cell_length", ({ track }) => S.cast(track.step, "bigint"));
  const last = S.call("integer_divide", S.subtract(S.subtract("tend", "tstart"), 1), step);
  const tooMany = coded(
    "tooManyCells",
    S.expr("label"),
    ` would cut a signal into more than ${plural(LIMITS.cells, "cell")}. Choose a longer step.`,
  );
  const bounded = S.when(S.lt(last, LIMITS.cells), last, S.cast(S.call("raise", tooMany), "bigint"));
  const numbered = S.select(["*", { cell: S.call("series", S.cast(0, "bigint"), bounded) }], { from: pieces });
  const starts = S.select(["*", { cell_start: S.add("tstart", S.multiply("cell", step)), piece_end: "tend" }], {
    from: numbered,
  });
  const bounds = { tstart: "cell_start", tend: S.call("least", S.add("cell_start", step), "piece_end") };
  return S.select(["node", "container_id", bounds, "value"], { from: starts });
}

function lowerMeasures(lowering: Lowering, relations: Relations, tracks: TrackOf<"measure">[]): Query[] {
  if (tracks.length === 0) return [];
  const members = tracks.map((track) => ({
    track,
    label: lowering.schedule.nameOf(track),
    value: track.of,
    over: track.over,
  }));
  const { pipeline, rows } = measured(lowering, relations, members);
  pipeline.column("node", ({ track }) => lowering.schedule.numberOf(track));
  return [S.select([...TRACK_COLUMNS, NO_TEXT], { from: rows, where: S.isNotNull("value") })];
}
