import { describe, expect, it } from "vitest";
import { Crash, WITH_SUMMARIES } from "./crashes.js";

const KINDS = ["event", "stats", "histogram"];

describe("a run that is killed after any single statement is made good by the next", () => {
  it.each([
    ["incremental", KINDS, {}, /^/],
    ["incremental, with summaries", WITH_SUMMARIES, {}, /^/],
    // Until it deletes the state, a full run does to gold what an incremental one does.
    ["full", KINDS, { full: true }, /^DELETE/],
    ["full, with summaries", WITH_SUMMARIES, { full: true }, /^DELETE/],
  ])("%s", async (_, kinds, options, first) => {
    const crash = await Crash.prepare(kinds, options);
    const killed = await crash.killAfterEach((statements) => {
      const start = statements.findIndex((sql) => first.test(sql));
      // Dying after one of these leaves what dying before it does, or less scratch.
      const idle = /^(SELECT|DESCRIBE|BEGIN|DROP TABLE|CREATE \w+ IF NOT EXISTS)/;
      const changes = statements.flatMap((sql, position) => (position < start || idle.test(sql) ? [] : [position]));
      const worlds = ["earlier", "later"];
      const isScratch = (position) => /^CREATE TABLE \S+_scratch_/.test(statements[position]);
      return changes.map((position, index) => [position, isScratch(position) ? [worlds[index % 2]] : worlds]);
    });
    expect(killed).toBeGreaterThan(12);
  });
});
