import { expect, it } from "vitest";
import { describeOnEngine, onSpark } from "../../support/environment.js";
import { Workspace } from "../../support/reports.js";
import { recording, referenceLayout, table, writeSilver } from "../../support/silver.js";

const [LOWEST, HIGHEST] = [-(2n ** 63n), 2n ** 63n - 1n];

const CASES = [
  ["around zero", [-2n, -1n, 0n, 1n]],
  ["across a power of two", [255n, 256n, 258n]],
  ["at the end of their range", [HIGHEST - 1n, HIGHEST]],
  ["too far apart to be packed", [LOWEST + 1n, 5n, HIGHEST]],
];

describeOnEngine("a sample is joined only to its own container and channel, with ids", () => {
  it.each(onSpark ? CASES.slice(0, 1) : CASES)("%s", async (_, ids) => {
    const fleet = ids.map((id, index) => recording(id, { x: [[0, 1, index]], y: [[0, 1, 10 + index]] }));
    const own = ids.flatMap((id, index) => [
      [id, 1, 0, 1e6, index],
      [id, 2, 0, 1e6, 10 + index],
    ]);
    // No selector finds these, but their ids have the same low bits as those that are found.
    const strangers = ids.flatMap((id) => [
      [id, 3, 0, 1e6, 99],
      [id, -2, 0, 1e6, 99],
      [BigInt.asIntN(64, id + 2n ** 62n), 1, 0, 1e6, 99],
    ]);
    const channels = table("container_id BIGINT, channel_id INTEGER, tstart BIGINT, tend BIGINT, value DOUBLE", [
      ...own,
      ...strangers,
    ]);
    const workspace = new Workspace({ data: await writeSilver({ ...referenceLayout(fleet), channels }) });
    const facts = await workspace.facts('stats s of channel("x"), channel("y") { statistics: [max] }');
    const found = facts.stats_aggregator_fact.map((row) => `${row.container_id} ${row.statistic_value}`);
    expect(found.sort()).toEqual(own.map((row) => `${row[0]} ${row[4]}`).sort());
  });
});
