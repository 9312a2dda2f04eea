// The share of the model test and the crash tests that `npm test` runs on Delta.
import { it } from "vitest";
import { describeOnEngine } from "../../support/environment.js";
import { Crash } from "./crashes.js";
import { EVERY_CHANGE_AT_ONCE, follow } from "./histories.js";

describeOnEngine("incremental gold on Delta equals that of a fresh full run", () => {
  it("after every kind of change at once", () => follow(EVERY_CHANGE_AT_ONCE));

  it("after a run was killed while it changed the fact tables, and its definitions were taken back", async () => {
    const last = /^MERGE INTO \S+_event_instance_fact/;
    const crash = await Crash.prepare(["event", "histogram", "check"], {});
    await crash.killAndRerun((sql) => last.test(sql), crash.earlier, String(last));
  });
});
