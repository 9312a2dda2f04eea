// The comparer of random programs, on a run that is right and is then spoilt cell by cell.
import { beforeAll, describe, expect, it } from "vitest";
import { show } from "../compare.js";
import { interpret } from "../interpreter/interpret.js";
import { disagreements, fleetDisagreements } from "../random/comparison.js";
import { Workspace } from "../reports.js";
import { writeFleet } from "../silver.js";

const SOURCE = `
signal x = channel("x")
signal code = point_channel("code", type: string)
signal kept = x * 2 { persist: true }
event high = x > 2
event coded = points(code)
histogram bins of x during high { bins: [0, 4, inf] }
histogram map of x, x { x_bins: [0, 9], y_bins: [0, 4, 9] }
stats sums of x during high { statistics: [max], measures: { nothing: max(x.where(x > 9)) } }
values codes of code at coded
check low = x < 4
check each_low for each high = max(x) < 4 { measures: { top: max(x) } }`;

const SPAN = [0n, 4_000_000n];
const SAMPLES = [
  [0n, 1_000_000n, 0],
  [1_000_000n, 4_000_000n, 5],
];
const READINGS = [[2_000_000n, "5"]];

/** What the comparer leaves to other tests. */
const NOT_COMPARED = /^(_created_at|(._)?bin_name|measure_hash)$/;
/** These name a row. The engines differ in the width of their integers, so they are compared as text. */
const KEYS = /^(container_id|visual_id|channel_id|definition_key|check_id|(._)?bin_id|tstart|tend|start_ts|end_ts)$/;

function wrongValues(cell, isKey) {
  const always = [Number.NaN, Infinity, -Infinity, null, undefined, true, "", 0];
  const ofType = {
    number: () => [cell + (Number.isInteger(cell) && isKey ? 1 : 1e-6), ...(isKey ? [] : [String(cell), [cell]])],
    bigint: () => [cell + 1n, Number(cell + 1n)],
    string: () => [`${cell} `, Number(cell)],
    object: () => ["null"],
  };
  return [...always, ...ofType[typeof cell]()].filter(
    (other) => other !== cell && !(isKey && `${other}` === `${cell}`),
  );
}

describe("the comparison with the interpreter", () => {
  let results;
  let facts;
  let definitions;
  beforeAll(async () => {
    const workspace = new Workspace({
      data: await writeFleet([{ id: 1, span: SPAN, channels: { x: SAMPLES }, points: { code: READINGS } }]),
    });
    const channels = [
      { id: 1, name: "x", samples: SAMPLES },
      { id: 2, name: "code", readings: READINGS },
    ];
    const containers = [{ id: 1, span: SPAN, tags: {}, metrics: {}, channels }];
    ({ results } = interpret(SOURCE, { ticksPerSecond: 1e6, aliases: {}, containers }));
    ({ definitions } = (await workspace.project(SOURCE)).report);
    const { mda_parts: _, ...compared } = await workspace.facts(SOURCE);
    facts = compared;
    // `value` and `limit_value` show in the worst failures that a run names.
    facts.check_instance_fact = facts.check_instance_fact.map(({ value, limit_value, ...row }) => row);
  });

  function passes(changed, expected = results) {
    try {
      return disagreements(expected, { ...facts, ...changed }, definitions).length === 0;
    } catch (error) {
      // A row with a wrong id belongs to nothing.
      expect(error.message).toMatch(/Rows of no selected container|to a BigInt/);
      return false;
    }
  }

  it("passes on the run itself, which fills every table", () => {
    expect(passes({})).toBe(true);
    expect(Object.values(facts).filter((rows) => rows.length > 0)).toHaveLength(8);
  });

  it("notices any wrong cell", () => {
    const overlooked = Object.entries(facts).flatMap(([table, rows]) =>
      rows.flatMap((row, index) =>
        Object.keys(row)
          .filter((column) => !NOT_COMPARED.test(column))
          .flatMap((column) =>
            wrongValues(row[column], KEYS.test(column) || (table === "event_instance_fact" && column === "event_id"))
              .filter((value) => passes({ [table]: rows.with(index, { ...row, [column]: value }) }))
              .map((value) => `${table}.${column}: ${show(value)} for ${show(row[column])}`),
          ),
      ),
    );
    expect(overlooked).toEqual([]);
  });

  it("notices a row that is missing or stands twice", () => {
    for (const [table, rows] of Object.entries(facts)) {
      for (const changed of [[], rows.slice(1), [...rows, rows[0]]])
        expect(passes({ [table]: changed }), table).toBe(false);
    }
  });

  it.each([Infinity, Number.NaN, undefined])("fails if the interpreter itself gives %s", (total) => {
    const broken = results.map((result) => (result.name === "low" ? { ...result, totals: [total, 3] } : result));
    expect(passes({}, broken)).toBe(false);
  });
});

it("notices a wrong row of a summary, and a wrong verdict or worst failure of a check", () => {
  const source = `signal x = channel("x")
event halves = windows(2s)
summary s { by: { high: x > 2 }, measures: { seconds: duration() } }
check c for each halves = mean(x) < 1`;
  const containers = [{ id: 1, span: SPAN, channels: [{ id: 1, name: "x", samples: SAMPLES }] }];
  const expected = interpret(source, { ticksPerSecond: 1_000_000n, containers });
  const [low, high] = [
    { high: false, seconds: 1 },
    { high: true, seconds: 3 },
  ];
  const instances = { passed: 0, failed: 2, inconclusive: 0 };
  const worst = [2, 0].map((offset_seconds) => ({ container_id: "1", offset_seconds }));
  const faults = (rows, changed) => {
    const validations = [{ name: "c", passed: false, instances, worst, ...changed }];
    return fleetDisagreements(expected, { summary_s: rows }, { validations }).length;
  };
  expect(faults([low, high])).toBe(0);
  for (const rows of [[low], [low, high, high], [low, { ...high, seconds: 3.000001 }], [low, { ...high, high: 1 }]])
    expect(faults(rows), show(rows)).toBe(1);
  for (const changed of [{ passed: true }, { instances: { ...instances, failed: 1 } }, { worst: worst.toReversed() }])
    expect(faults([low, high], changed), show(changed)).toBe(1);
});
