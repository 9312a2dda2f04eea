import { END_OF_TIME } from "../../../language/ir/track.js";
import * as S from "../../../sql/build.js";
import type { Expr, Query, Table } from "../../../sql/tree.js";
import type { Lowering } from "../context.js";
import type { Pipeline } from "../rows/pipeline.js";
import { lastKnown, previous } from "../rows/streaming.js";

/**
 * How several inputs are cut into pieces.
 * - `strict`: a piece ends where any input ends, since each is either needed or lasts for all time.
 * - `loose`: an input may be missing, so the ends of rows are sorted too.
 * - `anchored`: each instant of the last input is a piece, even if several are at one time.
 */
export type Alignment = "strict" | "loose" | "anchored";

/** A cross join with this gives each row twice: once for its start, and once for its end. */
export const SIDES = S.values([{ is_end: false }, { is_end: true }]);

/** One input of a timeline. Slots count from 1. */
export interface Slot {
  readonly number: number;
  /** The columns of the pieces that it fills, each with the column of the rows that it is taken from. */
  readonly columns: Readonly<Record<string, string>>;
  /** No piece is of use where this input has no row. */
  readonly isRequired: boolean;
}

export interface Aligning {
  readonly alignment: Alignment;
  readonly slots: readonly Slot[];
  /** The rows of the first slot are instances, whose bounds the pieces are to have as well. */
  readonly hasInstances: boolean;
  readonly hasOneTimeline: boolean;
}

/**
 * Cuts rows of `(timeline, slot, container_id, tstart, tend, value, text_value)` into pieces. It sorts the rows' starts,
 * and carries the latest value and end of each input forward to each start.
 */
export function align<Member>(lowering: Lowering, pipeline: Pipeline<Member>, rows: Table, how: Aligning): Query {
  const { alignment, slots, hasInstances, hasOneTimeline } = how;
  const isLoose = alignment === "loose";
  const owner = hasOneTimeline ? ["container_id"] : ["timeline", "container_id"];
  const sources = new Set(slots.flatMap(({ columns }) => Object.values(columns)));
  const mark = isLoose
    ? { t: S.when("is_end", "tend", "tstart"), slot: S.when("is_end", 0, "slot") }
    : { t: "tstart", slot: "slot" };
  const marks = pipeline.add(
    "marks",
    S.select(["timeline", "container_id", mark, "tend", ...sources], {
      from: rows,
      joins: [isLoose ? S.crossJoin(SIDES, "e") : undefined],
    }),
  );

  // Of the marks at one time only the last makes a piece, so their order matters only where the last input's all do.
  const order = alignment === "anchored" ? ["t", "slot"] : ["t"];
  const sorted = lowering.layout.dialect.streamsWindows
    ? sortedOnce(pipeline, marks, order, [...sources])
    : partitioned(marks, owner, order);
  const carried = pipeline.add(
    "timeline",
    S.select(
      [
        ...owner,
        "t",
        "slot",
        {
          next_t: alignment === "anchored" ? undefined : sorted.nextTime,
          instance_start: hasInstances ? sorted.latest(1, "t") : undefined,
        },
        ...slots.map(({ number, columns }) => ({
          ...S.mapRecord(columns, (source) => sorted.latest(number, source)),
          [`e${number}`]: sorted.latestEnd(number),
        })),
      ],
      { from: sorted.rows },
    ),
  );

  const isOpen = ({ number }: Slot): Expr => S.gt(`e${number}`, "t");
  const whileOpen = (slot: Slot, column: string): S.In => (slot.isRequired ? column : S.when(isOpen(slot), column));
  const bounds: Record<Alignment, { tend: S.In; isPiece: Expr }> = {
    strict: {
      tend: S.call("least", "next_t", ...slots.map((slot) => whileOpen(slot, `e${slot.number}`))),
      isPiece: S.not(S.same("next_t", "t")),
    },
    loose: { tend: "next_t", isPiece: S.gt("next_t", "t") },
    anchored: { tend: S.add("t", 1), isPiece: S.eq("slot", slots.length) },
  };
  const { tend, isPiece } = bounds[alignment];
  const values = slots.map((slot) => S.mapRecord(slot.columns, (_, name) => whileOpen(slot, name)));
  const instance = hasInstances ? ["instance_start", { instance_end: "e1" }] : [];
  return S.select(
    [{ timeline: hasOneTimeline ? 1 : "timeline" }, "container_id", { tstart: "t", tend }, ...values, ...instance],
    { from: carried, where: S.and(isPiece, ...slots.filter(({ isRequired }) => isRequired).map(isOpen)) },
  );
}

/** Marks in order, and how to look along them. */
interface SortedMarks {
  readonly rows: Table;
  /** NULL at a container's last mark. */
  readonly nextTime: S.In;
  /** A column of the slot's latest row. It means nothing unless `latestEnd` is after the mark. */
  latest(slot: number, column: string): Expr;
  latestEnd(slot: number): Expr;
}

function partitioned(rows: Table, owner: readonly string[], order: readonly string[]): SortedMarks {
  const latest = (slot: number, column: string): Expr =>
    S.over(S.window(owner, order, "so far"), "last_known", S.when(S.eq("slot", slot), column));
  return {
    rows,
    nextTime: S.over(S.window(owner, order), "lead", "t"),
    latest,
    latestEnd: (slot) => latest(slot, "tend"),
  };
}

/**
 * DuckDB takes 2.5 times as long for windows with partitions as for one sort and windows that stream. These run on from
 * one container into the next, so a container's first mark ends the rows of all other slots.
 */
function sortedOnce<Member>(
  pipeline: Pipeline<Member>,
  marks: Table,
  order: readonly string[],
  sources: readonly string[],
): SortedMarks {
  const owner = ["timeline", "container_id"];
  const others = ["t", "slot", "tend", ...sources];
  // Each row stands for the mark before it, so that it knows the next time without looking ahead. So the last mark needs a
  // further row.
  const lastRow = S.select([
    { timeline: pipeline.members.length + 1, container_id: S.NULL },
    ...others.map((column) => ({ [column]: S.NULL })),
  ]);
  const sorted = S.select(["*"], { from: S.unionAll([S.selectAll(marks), lastRow]), orderBy: [...owner, ...order] });
  const hasSameOwner = (other: (column: string) => S.In): Expr =>
    S.and(...owner.map((column) => S.eq(previous(column), other(column))));
  const shifted = S.select(
    [
      ...[...owner, ...others].map((column) => ({ [`mark_${column}`]: previous(column) })),
      {
        next_t: S.when(
          hasSameOwner((column) => column),
          "t",
        ),
        continues_owner: hasSameOwner((column) => previous(column, 2)),
      },
    ],
    { from: sorted },
  );
  const rows = pipeline.add(
    "in_order",
    S.select(
      [...[...owner, ...others].map((column) => ({ [column]: `mark_${column}` })), "next_t", "continues_owner"],
      {
        from: shifted,
      },
    ),
  );
  const ended = S.when("continues_owner", S.nothing("bigint"), S.cast(-END_OF_TIME, "bigint"));
  return {
    rows,
    nextTime: "next_t",
    latest: (slot, column) => lastKnown(S.when(S.eq("slot", slot), column)),
    latestEnd: (slot) => lastKnown(S.when(S.eq("slot", slot), "tend", ended)),
  };
}
