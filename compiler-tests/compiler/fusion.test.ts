import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { compile, explain } from "../../src/index.js";
import { DIALECTS } from "../../src/sql/dialects.js";
import { formatSql, tokensOf } from "../../src/sql/format.js";
import { SIGNALS } from "../support/analysis.js";
import { folderWith } from "../support/environment.js";
import { Workspace } from "../support/reports.js";
import { withDuckDb, writeFleet } from "../support/silver.js";

const fileOf = (source) => join(folderWith({ "r.mda": source }), "r.mda");

const perChannel = (count) => `for n in 1..${count} {
  signal \`s\${n}\` = channel("c\${n}")
  event \`e\${n}\` = \`s\${n}\` > n
  histogram \`h\${n}\` of \`s\${n}\` during \`e\${n}\` { bins: 0..n * 10 by n }
  stats \`all\${n}\` of \`s\${n}\` { statistics: [min, mean] }
  stats \`each\${n}\` of \`s\${n}\` during \`e\${n}\` { statistics: [max] }
}`;

describe("fusion", () => {
  it("puts all single-channel work into one scan, and only the rest on the timeline", async () => {
    const { steps } = await explain(
      fileOf(`${SIGNALS}event high = rpm > 2000
      histogram plain of rpm { bins: 0..10 }
      histogram derived of speed / 3.6 { bins: 0..10, weight: integral(speed) }
      histogram own_event of rpm during high { bins: 0..10 }
      stats overview of rpm, speed { statistics: [min, mean, p95, std] }
      check sane = speed >= 0
      histogram other_event of speed during high { bins: 0..10 }
      histogram two_channels of speed - rpm { bins: 0..10 }`),
    );
    const computedIn = steps
      .filter(({ step_id }) => !step_id.startsWith("signal"))
      .map(({ step_name, unit_ids }) => [step_name, unit_ids.filter((id) => /^(scan|timeline)/.test(id)).join()]);
    expect(Object.fromEntries(computedIn)).toEqual({
      plain: "scan",
      derived: "scan",
      own_event: "scan",
      overview: "scan",
      sane: "scan",
      high: "timeline_1",
      other_event: "timeline_1,scan",
      two_channels: "timeline_histograms",
    });
  });

  it("adds no statement, read of the samples or CASE arm for more definitions", async () => {
    const sizes = [];
    for (const count of [4, 40]) {
      const { script } = await compile(fileOf(perChannel(count)));
      const occurrences = (pattern) => script.match(pattern).length;
      sizes.push({ statements: occurrences(/;/g), reads: occurrences(/`channels`/g), arms: occurrences(/\bWHEN\b/g) });
    }
    expect(sizes[1]).toEqual(sizes[0]);
  });

  it("makes no relation quadratic in a container's samples, even where all instances overlap", async () => {
    // Every instance of `chained` starts at 0, so pairing instances with samples would make count² / 4 rows.
    const count = 4000;
    const toggling = Array.from({ length: count }, (_, index) => [index, index + 1, index % 2]);
    const data = await writeFleet([{ id: 1, span: [0, count], channels: { rpm: toggling, speed: [[0, count, 1]] } }]);
    const source = `${SIGNALS}event chained = sequence(speed > 0, rpm > 0, rpm < 1)
      event edges = rising_edges(rpm)
      stats s of rpm + speed during chained { statistics: [mean] }
      values v of rpm at edges
      histogram h of rpm during chained { bins: 0..2 }`;
    const { script } = await compile(fileOf(source), { data, target: "duckdb" });
    const rowCounts = await withDuckDb(async (sql) => {
      const found = [];
      for (const statement of script.split(";").filter((text) => text.trim())) {
        const start = statement.search(/CREATE TABLE \S+scratch/);
        const [row] = await sql(start < 0 ? statement : `EXPLAIN (ANALYZE, FORMAT JSON) ${statement.slice(start)}`);
        if (start >= 0)
          found.push(...[...row.explain_value.matchAll(/"intermediate_rows": (\d+)/g)].map(([, rows]) => Number(rows)));
      }
      return found;
    });
    expect(Math.max(...rowCounts)).toBeGreaterThan(count);
    expect(Math.max(...rowCounts)).toBeLessThan(count * 40);

    // The instance that ends at 2k + 1 holds k ones among its 2k + 1 ticks.
    const facts = await new Workspace({ data }).facts(source);
    const ends = new Map(facts.event_instance_fact.map((row) => [row.event_instance_id, Number(row.end_ts)]));
    const means = facts.stats_aggregator_fact.filter((row) => row.aggregation_label === "mean");
    expect(means).toHaveLength(count / 2 - 1);
    for (const { event_instance_id, statistic_value } of means) {
      const end = ends.get(event_instance_id);
      expect(statistic_value).toBeCloseTo(1 + (end - 1) / 2 / end, 12);
    }
  });
});

describe("a script", () => {
  it("names relations after definitions, says which steps each unit holds, and is the same each time", async () => {
    const file = fileOf(
      `${SIGNALS}event high_rpm = rpm > 2000\nhistogram load_map of rpm, speed { x_bins: 0..2, y_bins: 0..2 }`,
    );
    const { script, files } = await compile(file);
    const unit = (id) => Object.entries(files).find(([name]) => name.endsWith(`_${id}.sql`))[1];
    expect(unit("timeline_1")).toMatch(
      /-- Steps:\n-- {3}signal:rpm\n-- {3}event:high_rpm\n[\s\S]*\n {2}high_rpm AS \(\n/,
    );
    expect(unit("timeline_histograms")).toMatch(/-- {3}histogram:load_map\n[\s\S]*\n {2}load_map AS \(\n/);
    expect((await compile(file)).script).toBe(script);
  });

  it.each(["spark", "duckdb"])("keeps every token when it is formatted for %s", (target) => {
    const { quoteText, double } = DIALECTS[target];
    const sql = `SELECT ${quoteText("it's  -- a\\")}, 1e-7, ${double("-0.5")}, 1.5e+300, a <= b FROM t`;
    const formatted = formatSql(sql, DIALECTS[target]);
    expect(formatted).toContain("\n");
    expect(formatted).toContain(quoteText("it's  -- a\\"));
    expect(tokensOf(formatted)).toEqual(tokensOf(sql));
  });

  it("is left unformatted where the formatter would break a token", () => {
    expect(formatSql("SELECT 1e-3D, 'it''s' FROM t", DIALECTS.spark)).toMatch(/1e-3D,\s+'it''s'/);
  });
});
