import { END_OF_TIME } from "../../../language/ir/track.js";
import * as S from "../../../sql/build.js";
import type { Query, Table } from "../../../sql/tree.js";
import type { Lowering } from "../context.js";
import type { OperatorOf, StretchedChannel } from "../optimizer/operators.js";
import { joinAsTheyCome, ownersOfOverlaps } from "../rows/join-unsorted.js";
import { Pipeline } from "../rows/pipeline.js";
import { rangeKeysOf } from "../rows/range-keys.js";
import { Relations } from "../rows/relations.js";
import { RowProgram } from "../rows/row-program.js";
import { channelsToRead, isOneOf, samplesWithData } from "../silver/samples.js";
import { TRACK_COLUMNS } from "./read.js";

const OWNER = ["node", "container_id"];

/**
 * Rows of `(node, container_id, tstart, tend, value)`. Each joins touching samples of one value range, and has the value
 * of one of them. Its readers must not rely on all such samples being joined.
 */
export function stretches(lowering: Lowering, operator: OperatorOf<"stretches">): Query {
  const { schedule } = lowering;
  const relations = new Relations();
  const pipeline = new Pipeline(relations, operator.channels, ({ ranges }) => schedule.nameOf(ranges.channel));
  const channels = pipeline.members.map(({ ranges }) => ranges.channel);
  const node = pipeline.column("job_node", ({ ranges }) => schedule.numberOf(ranges.channel));
  const samples = S.select(["s.node", "s.container_id", "s.tstart", "s.tend", { v1: "s.value" }, "j.*"], {
    from: [pipeline.add("samples", samplesWithData(lowering, channels)), "s"],
    joins: [S.join(pipeline.table, "j", S.eq(node, "s.node"))],
  });

  const program = new RowProgram();
  const keys = rangeKeysOf(pipeline, program, 1).flatMap((quantity) => quantity.keys);
  const rangeKeys = Object.fromEntries(keys.map((key, index) => [`cell_key_${index + 1}`, key]));
  const isUsed = pipeline.formula(
    "used",
    program,
    ({ filter }) => filter,
    ({ ranges }) => [ranges.channel],
  );
  const used = S.select([...OWNER, "tstart", "tend", { value: "v1" }, rangeKeys], {
    from: program.apply(relations, pipeline.name, pipeline.add("rows", samples)),
    where: isUsed,
  });
  const cells = pipeline.add("cells", used);
  // Silver's files usually hold each channel in order of time. Samples made from RAW points are in no order.
  if (lowering.layout.dialect.streamsWindows && !lowering.settings.source.isRaw) {
    const joined = pipeline.add("runs", joinAsTheyCome(relations, pipeline.name, cells, Object.keys(rangeKeys)));
    return relations.finish(withOverlapsUnjoined(lowering, pipeline, joined));
  }
  return relations.finish(joinInOrder(lowering, pipeline, cells, Object.keys(rangeKeys)));
}

/**
 * A timeline looks only at the row that started last, so one stray sample within a stretch would hide all the rest of that
 * stretch. So where a channel's samples overlap, they are read again and left as they are. Usually none do, and then DuckDB
 * does not start that read.
 */
function withOverlapsUnjoined(lowering: Lowering, pipeline: Pipeline<StretchedChannel>, joined: Table): Query {
  const owners = pipeline.add("overlapping", ownersOfOverlaps(pipeline.relations, pipeline.name, joined));
  const overlaps = S.matching("o", "r", ...OWNER);
  const toReadAgain = pipeline.add(
    "to_read_again",
    S.select(["r.*"], { from: [channelsToRead(lowering), "r"], joins: [S.semiJoin(owners, "o", overlaps)] }),
  );
  const channels = pipeline.members.map(({ ranges }) => ranges.channel);
  return S.unionAll([
    S.select(TRACK_COLUMNS, { from: [joined, "r"], joins: [S.antiJoin(owners, "o", overlaps)] }),
    samplesWithData(lowering, channels, [toReadAgain, []]),
  ]);
}

/**
 * One look at the previous sample finds where a stretch starts, and so where the one before it ended. Everything else
 * happens to the few rows that are left.
 */
function joinInOrder(
  lowering: Lowering,
  pipeline: Pipeline<StretchedChannel>,
  cells: Table,
  keys: readonly string[],
): Query {
  // A last row for each channel ends its last stretch.
  const end = S.cast(END_OF_TIME, "bigint");
  const channels = pipeline.members.map(({ ranges }) => ranges.channel);
  const stops = S.select(
    [...OWNER, { tstart: end, tend: end, value: S.double(0) }, ...keys.map((key) => ({ [key]: 0 }))],
    {
      from: channelsToRead(lowering),
      where: isOneOf(lowering, "node", channels),
    },
  );
  const previous = (column: string): S.In => S.over(S.window(OWNER, ["tstart"]), "lag", column);
  const previousEnd = S.call("coalesce", previous("tend"), S.cast(-END_OF_TIME, "bigint"));
  const isAlike = S.and(...keys.map((name) => S.eq(name, previous(name))));
  const compared = S.select([...OWNER, "tstart", "value", { previous_end: previousEnd, is_alike: isAlike }], {
    from: S.unionAll([S.selectAll(cells), stops]),
  });
  const stretchEnd = S.over(S.window(OWNER, ["tstart", "previous_end"]), "lead", "previous_end");
  const joined = S.select([...OWNER, "tstart", { tend: stretchEnd }, "value"], {
    from: pipeline.add("neighbours", compared),
    where: S.or(S.ne("previous_end", "tstart"), S.not("is_alike")),
  });
  return S.selectAll(pipeline.add("runs", joined), S.gt("tend", "tstart"));
}
