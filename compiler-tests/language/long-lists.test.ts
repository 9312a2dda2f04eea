import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { compile } from "../../src/index.js";
import { analyse, SIGNALS } from "../support/analysis.js";
import { folderWith } from "../support/environment.js";
import { writeTables } from "../support/random/fleets.js";
import { Workspace } from "../support/reports.js";

const items = (length, itemAt) => Array.from({ length }, (_, n) => itemAt(n)).join(", ");
const table = (points) =>
  `param xs = [${items(points, (n) => 100_000 + n)}]\nparam ys = [${items(points, (n) => -(n % 10))}]\n`;
const messagesOf = (text) => analyse(SIGNALS + text).diagnostics.map(({ message }) => message);

async function sqlSize(text) {
  const file = join(folderWith({ "report.mda": SIGNALS + text }), "report.mda");
  return (await compile(file, { target: "duckdb" })).script.length;
}

describe("a long list", () => {
  it.each([
    ["a lookup", "event e = lookup(rpm, xs, ys) > speed"],
    ["a list of choices", "event e = rpm in xs"],
  ])("makes the SQL of %s grow in proportion", async (_, use) => {
    const [few, more, most] = await Promise.all([2000, 4000, 8000].map((points) => sqlSize(table(points) + use)));
    expect((most - more) / (more - few)).toBeGreaterThan(1.5);
    expect((most - more) / (more - few)).toBeLessThan(2.1);
  });

  it("is written no more often when many definitions use it", async () => {
    const uses = (count) =>
      `for n in 1..${count} { stats \`s\${n}\` of lookup(rpm + n, xs, ys) { statistics: [mean] } }`;
    const costOfPoints = async (count) =>
      (await sqlSize(table(8000) + uses(count))) - (await sqlSize(table(5000) + uses(count)));
    expect((await costOfPoints(8)) / (await costOfPoints(1))).toBeCloseTo(1, 0);
  });

  it("does not count against the limit of expansion each time that a function names it", () => {
    const curve = `fn curve(x) = lookup(x, [${items(5000, (n) => n)}], [${items(5000, (n) => -n)}])`;
    expect(messagesOf(`${curve}\nfor n in 1..200 { event \`e\${n}\` = curve(rpm + n) > 1 }`)).toEqual([]);
  });

  it("is refused past the limits", () => {
    expect(messagesOf(`param xs = [${items(200_001, () => 1)}]\nevent e = lookup(rpm, xs, xs) > 1`)).toEqual([
      "A lookup table may have at most 200,000 points, but this has 200,001.",
    ]);
    expect(messagesOf(`event e = least(${items(10_001, () => "rpm")}) > 1`)).toEqual([
      "A call may have at most 10,000 arguments.",
    ]);
  });

  it("of ids in a filter is refused if one has too many digits", () => {
    expect(messagesOf(`containers where metric.id in [${items(100, (n) => n)}, 9007199254740993]`)).toEqual([
      "A filter has a number with too many digits to be compared exactly.",
    ]);
  });

  it("of alternatives in the config's filters selects just the containers that it names", async () => {
    const channels = [{ id: 1, name: "rpm", samples: [[0n, 10n, 3]] }];
    const containers = [1, 2, 3, 4, 5].map((id) => {
      return {
        id,
        span: [0n, 10n],
        tags: id === 5 ? { other: "x" } : { site: `s${id}` },
        metrics: { mass: id * 10 },
        channels,
      };
    });
    const allBut = (left, filterOf) => Array.from({ length: 100 }, (_, n) => [filterOf(n === left ? -1 : n)]);
    const container_filters = {
      tag_filters: allBut(2, (n) => ({ tag_name: "site", comparator: "==", value: `s${n}` })),
      metric_filters: [
        ...allBut(20, (n) => ({ column_name: "mass", comparator: "==", value: n + 20 })),
        [{ column_name: "mass", comparator: "<", value: 15 }],
      ],
    };
    const data = await writeTables({ containers, aliases: { b: { name: "rpm", factor: 1 } } });
    const facts = await new Workspace({ data, config: { container_filters } }).facts('event e = channel("rpm") > 1');
    // Containers 2 and 5 have no listed site, and the mass of container 4 is not listed.
    expect(facts.event_instance_fact.map(({ container_id }) => Number(container_id)).sort()).toEqual([1, 3]);
  });

  it("keeps the definition hashes of the first release", () => {
    const { definitions } = analyse(`${SIGNALS}${table(100)}
      event a = lookup(rpm, xs, ys) > -3
      event b = rpm in xs
      event c = least(3, rpm, -1, speed) in [-1, -0, 2]`).report;
    expect(definitions.map(({ hash }) => hash)).toEqual([
      -3949764455030718542n,
      1977309879571784027n,
      6342320257390295573n,
    ]);
  });
});
