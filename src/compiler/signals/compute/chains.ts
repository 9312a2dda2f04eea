import { at, groupBy } from "../../../base/support/collections.js";
import type { TrackOf } from "../../../language/ir/track.js";
import * as S from "../../../sql/build.js";
import type { Query, Table } from "../../../sql/tree.js";
import type { Lowering } from "../context.js";
import { Pipeline } from "../rows/pipeline.js";
import type { Relations } from "../rows/relations.js";
import { SIDES } from "./align.js";
import { NO_TEXT, readTracks } from "./read.js";

type Chain = TrackOf<"chain">;

const OWNER = ["node", "container_id"];

export function lowerChains(lowering: Lowering, relations: Relations, chains: readonly Chain[]): Query[] {
  const { schedule } = lowering;
  return [...groupBy(chains, ({ parts }) => parts.length)].map(([length, group]) => {
    const pipeline = new Pipeline(relations, group, (chain) => schedule.nameOf(chain));
    pipeline.column("chain_node", (chain) => schedule.numberOf(chain));
    pipeline.column("max_overlap", ({ maxOverlap }) => S.cast(maxOverlap ?? S.NULL, "bigint"));
    const part = (index: number): Table => {
      const node = pipeline.column(`part_${index + 1}`, ({ parts }) => schedule.numberOf(at(parts, index)));
      const rows = S.select([{ node: "j.chain_node" }, "r.container_id", "r.tstart", "r.tend", "j.max_overlap"], {
        from: [
          readTracks(
            lowering,
            group.map(({ parts }) => at(parts, index)),
          ),
          "r",
        ],
        joins: [S.join(pipeline.table, "j", S.eq(node, "r.node"))],
      });
      return pipeline.add(`part_${index + 1}`, rows);
    };
    let links = pipeline.add("links", S.select(["*", { last_start: "tstart" }], { from: part(0) }));
    for (let index = 1; index < length; index++) links = extend(pipeline, links, part(index));
    const result = S.select([...OWNER, "tstart", "tend", { value: S.double(1) }, NO_TEXT], {
      from: links,
      distinct: true,
    });
    return S.selectAll(relations.add(pipeline.name, result));
  });
}

/**
 * Extends each chain by every instance that starts within its last one. A range join would compare all pairs.
 * Instead one sort counts the starts before each range's two ends, and the numbers between are joined by equality.
 */
function extend(pipeline: Pipeline<Chain>, links: Table, next: Table): Table {
  // greatest() skips the NULL of a chain without a limit.
  const earliest = S.call("greatest", "last_start", S.subtract("tend", "max_overlap"));
  const none = S.nothing("bigint");
  const marks = S.unionAll([
    S.select(
      [
        ...OWNER,
        { t: S.when("is_end", "tend", earliest), mark_order: S.when("is_end", 2, 0) },
        "tstart",
        "tend",
        "last_start",
      ],
      {
        from: links,
        joins: [S.crossJoin(SIDES, "e")],
      },
    ),
    S.select([...OWNER, { t: "tstart", mark_order: 1, no_start: none, no_end: none, no_last: none }], { from: next }),
  ]);
  const seen = S.over(S.window(OWNER, ["t", "mark_order"], "so far"), "sum", S.when(S.eq("mark_order", 1), 1, 0));
  const counted = pipeline.add("counted", S.select(["*", { starts_seen: S.cast(seen, "bigint") }], { from: marks }));
  const ranges = S.select(
    [
      ...OWNER,
      "tstart",
      { first_number: S.add(S.call("min", "starts_seen"), 1), last_number: S.call("max", "starts_seen") },
    ],
    {
      from: counted,
      where: S.ne("mark_order", 1),
      groupBy: [...OWNER, "tstart", "tend", "last_start"],
    },
  );
  const followers = S.select([...OWNER, "tstart", { next_number: S.call("series", "first_number", "last_number") }], {
    from: ranges,
    where: S.le("first_number", "last_number"),
  });
  const numbered = S.select(["*", { next_number: S.over(S.window(OWNER, ["tstart", "tend"]), "row_number") }], {
    from: next,
  });
  return pipeline.add(
    "links",
    S.select(["p.node", "p.container_id", "p.tstart", "n.tend", "n.max_overlap", { last_start: "n.tstart" }], {
      distinct: true,
      from: [pipeline.add("followers", followers), "p"],
      joins: [S.join(numbered, "n", S.matching("n", "p", ...OWNER, "next_number"))],
    }),
  );
}
