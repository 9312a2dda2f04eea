import { expect, it } from "vitest";
import { describeOnEngine, onSpark } from "../../support/environment.js";
import { Crash, WITH_SUMMARIES } from "./crashes.js";

describeOnEngine("after a killed run, the next one leaves the right gold", () => {
  const kinds = ["event", "stats", "histogram"];

  // every-statement.long.test.ts kills after every statement, and reruns both ways.
  it.skipIf(onSpark)("if it died after a change to the lease, state or a fact table", async () => {
    const crash = await Crash.prepare(kinds, {});
    const changes = (statements) =>
      statements.flatMap((sql, position) => (/^(MERGE|UPDATE|INSERT INTO \S+_state)/.test(sql) ? [position] : []));
    const killed = await crash.killAfterEach((statements) =>
      changes(statements).map((position, index) => [position, [index % 2 ? "earlier" : "later"]]),
    );
    expect(killed).toBeGreaterThan(4);
  });

  it.skipIf(onSpark)("if it died after a change to a summary's table or its parts", async () => {
    const crash = await Crash.prepare(WITH_SUMMARIES, {});
    const isChange = (sql) =>
      /^(?!SELECT|DESCRIBE|CREATE TABLE IF NOT)[A-Z ]+\S+_(summary_|mda_summaries|mda_parts)/.test(sql);
    const killed = await crash.killAfterEach((statements) =>
      statements.flatMap((sql, position) => (isChange(sql) ? [[position, [position % 2 ? "earlier" : "later"]]] : [])),
    );
    expect(killed).toBeGreaterThan(4);
  });

  // delta.spark.test.ts kills a run while it changes the fact tables.
  it.runIf(onSpark)("on Delta, if it died while recording the state", async () => {
    const last = /^MERGE INTO \S+_state/;
    const crash = await Crash.prepare(["event", "histogram", "check"], {});
    await crash.killAndRerun((sql) => last.test(sql), crash.later, String(last));
  });

  it.runIf(onSpark)("on Delta, if it died after dropping a summary's table, which is then wanted again", async () => {
    const last = /^DROP TABLE .*(?<!_scratch)_summary_/;
    const crash = await Crash.prepare(WITH_SUMMARIES, {});
    await crash.killAndRerun((sql) => last.test(sql), crash.earlier, String(last));
  });
});
