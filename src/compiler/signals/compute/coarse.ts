import { END_OF_TIME } from "../../../language/ir/track.js";
import * as S from "../../../sql/build.js";
import type { Query } from "../../../sql/tree.js";
import type { Lowering } from "../context.js";
import { filterOf } from "../optimizer/runs-first.js";
import { cellsOf } from "../rows/cells.js";
import { Family } from "../rows/family.js";
import { Relations } from "../rows/relations.js";
import { RowProgram } from "../rows/row-program.js";
import { channelsToRead, isOneOf, sampleRows } from "../silver/samples.js";

const OWNER = ["node", "container_id"];

/**
 * Rows of `(node, container_id, tstart, tend, value)`: touching samples of one cell, under the value of the first.
 * One look at the previous sample finds where a run starts, and so where the one before it ended; everything else
 * happens to the few rows that are left.
 */
export function coarseRuns(lowering: Lowering): Query {
  const { schedule } = lowering;
  const relations = new Relations();
  const family = new Family(relations, schedule.runsFirst.channels, ({ probes }) => schedule.nameOf(probes.channel));
  const channels = family.jobs.map(({ probes }) => probes.channel);
  const node = family.column("job_node", ({ probes }) => schedule.numberOf(probes.channel));
  const samples = S.select(["s.node", "s.container_id", "s.tstart", "s.tend", { v1: "s.value" }, "j.*"], {
    from: [family.add("samples", sampleRows(lowering, channels)), "s"],
    joins: [S.join(family.table, "j", S.eq(node, "s.node"))],
    where: S.and(S.gt("s.tend", "s.tstart"), S.isNotNull("s.value")),
  });

  const program = new RowProgram();
  const keys = cellsOf(family, program, 1).flatMap((slot) => slot.keys);
  const cells = Object.fromEntries(keys.map((key, index) => [`cell_key_${index + 1}`, key]));
  const isUsed = family.formula("used", program, filterOf, ({ probes }) => [probes.channel]);
  const used = S.select([...OWNER, "tstart", "tend", { value: "v1" }, cells], {
    from: program.apply(relations, family.name, family.add("rows", samples)),
    where: isUsed,
  });
  // A last row for each channel ends its last run.
  const end = S.cast(END_OF_TIME, "bigint");
  const stops = S.select([...OWNER, { tstart: end, tend: end, value: S.double(0) }, S.mapRecord(cells, () => 0)], {
    from: channelsToRead(lowering),
    where: isOneOf(lowering, "node", channels),
  });

  const previous = (column: string): S.In => S.over(S.window(OWNER, ["tstart"]), "lag", column);
  const previousEnd = S.call("coalesce", previous("tend"), S.cast(-END_OF_TIME, "bigint"));
  const isAlike = S.and(...Object.keys(cells).map((name) => S.eq(name, previous(name))));
  const compared = S.select([...OWNER, "tstart", "value", { previous_end: previousEnd, is_alike: isAlike }], {
    from: family.add("cells", S.unionAll([used, stops])),
  });
  const runEnd = S.over(S.window(OWNER, ["tstart", "previous_end"]), "lead", "previous_end");
  const runs = S.select([...OWNER, "tstart", { tend: runEnd }, "value"], {
    from: family.add("neighbours", compared),
    where: S.or(S.ne("previous_end", "tstart"), S.not("is_alike")),
  });
  return relations.finish(S.selectAll(family.add("runs", runs), S.gt("tend", "tstart")));
}
