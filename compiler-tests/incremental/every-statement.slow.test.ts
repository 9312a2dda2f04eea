import { describe, expect, it } from "vitest";
import { Crash } from "./crashes.js";

describe("a run that is killed after any single statement is made good by the next", () => {
  it.each([
    ["incremental", {}, /^/],
    // Until it deletes the state, a full run does to gold what an incremental one does.
    ["full", { full: true }, /^DELETE/],
  ])("%s", async (_, options, first) => {
    const crash = await Crash.prepare(["event", "stats", "histogram"], options);
    const killed = await crash.killAfterEach((statements) => {
      const start = statements.findIndex((sql) => first.test(sql));
      // Dying after a query leaves what dying before it does.
      const changes = statements.flatMap((sql, position) =>
        position < start || /^(SELECT|DESCRIBE)/.test(sql) ? [] : [position],
      );
      return changes.map((position) => [position, ["earlier", "later"]]);
    });
    expect(killed).toBeGreaterThan(25);
  });
});
