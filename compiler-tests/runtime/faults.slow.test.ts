import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { EngineError } from "../../src/engines/engine.js";
import { statementError } from "../../src/engines/spark-errors.js";
import { renderText } from "../../src/index.js";
import {
  byStep,
  codesOf,
  expectValidAndStored,
  FLEET,
  FOUR_SAMPLES_GOLD,
  instancesIn,
  pageOf,
  REPORT,
  SMALL_REPORT,
  silverViews,
  sourceIn,
} from "../run-report/support.js";
import { Workspace } from "../support/reports.js";
import { writeFleet } from "../support/silver.js";

let data;
beforeAll(async () => {
  data = await writeFleet(FLEET);
});

/** Runs with `around(sql, send)` in the place of each statement, and without waiting between attempts. */
function runThrough(workspace, source, options, around) {
  const connect = async () => {
    const engine = await workspace.connect();
    const stream = engine.stream.bind(engine);
    engine.stream = (sql, signal) => around(sql, () => stream(sql, signal));
    return engine;
  };
  return workspace.run(source, options, { connect, retryDelays: [0, 0, 0] });
}

describe("a run is", () => {
  it("partial if one unit fails: traced to the definition, with its dependants skipped", async () => {
    const workspace = new Workspace({ data });
    const source = (name) => `signal rpm = channel("rpm")
      event innocent = sql("abs", rpm) > 4
      event bad = sql("${name}", rpm) > 1
      stats dependant of rpm during bad { statistics: [max] }
      histogram independent of rpm { bins: 0..6 by 2 }`;
    const report = await workspace.run(source("no_such_function"));
    expectValidAndStored(report, workspace.options.out);
    expect(report).toMatchObject({ status: "partial", diagnostics: [{ code: "MDA502", position: { line: 3 } }] });
    expect(report.steps.slice(1).map((step) => [step.step_id, step.status, step.reason, step.records_out])).toEqual([
      ["event:innocent", "failed", null, null],
      ["event:bad", "failed", null, null],
      ["stats:dependant", "skipped", "upstream failed", null],
      ["histogram:independent", "succeeded", "full run", 9],
    ]);
    expect(report.units.filter(({ status }) => status === "failed")).toMatchObject([{ attempts: 1 }]);
    expect(pageOf(workspace)).toContain("<h3>independent</h3>");

    await workspace.succeed(source("abs"), { incremental: true });
    const gold = await workspace.gold();
    expect(gold.event_instance_fact).toHaveLength(1 + 3);
    expect(gold.stats_aggregator_fact.map((row) => row.statistic_value).sort()).toEqual([2, 3, 5]);
  });

  it("failed by a check, whose step succeeded and whose gold is committed", async () => {
    const workspace = new Workspace({ data });
    const report = await workspace.run(`${SMALL_REPORT}\ncheck turning = channel("rpm") > 1`);
    expectValidAndStored(report, workspace.options.out);
    expect(report).toMatchObject({ status: "failed", summary: { succeeded: 2, failed: 0 } });
    expect(report.diagnostics).toMatchObject([{ code: "MDA415", message: expect.stringContaining("are 3, 1, 2.") }]);
    expect(renderText(report)).toMatch(/check turning +failed +true for 58.3333% of the time, needs 100%/);
    expect(await instancesIn(workspace)).toHaveLength(3);
  });

  it("failed before it was prepared, with nothing measured and no mode named", async () => {
    const workspace = new Workspace({ data, config: { engine: { type: "duckdb", database: data } } });
    const report = await workspace.run(REPORT);
    expectValidAndStored(report, workspace.options.out);
    expect(report.summary).toMatchObject({ containers: null, records_in: null, records_out: null });
    expect(renderText(report)).toMatch(/^\w+: failed in [\d.]+ m?s \(on duckdb\)\n$/);
  });

  it.each(["timed_out", "cancelled"])("%s in a statement without end, and the next one is right", async (status) => {
    const workspace = new Workspace({ config: { source: sourceIn("silver") } });
    const provide = (rows) => workspace.sql(silverViews("silver", `range(${rows}) t(id)`).join(";"));
    await provide(10 ** 12);
    const stop = new AbortController();
    const onProgress = ({ id }) => id === "scan" && setTimeout(() => stop.abort(), 50);
    const options = status === "cancelled" ? { signal: stop.signal, onProgress } : { timeoutSeconds: 1 };
    const report = await workspace.run(SMALL_REPORT, options);
    expectValidAndStored(report, workspace.options.out);
    expect(report).toMatchObject({ status, steps: [{ status }], summary: { cancelled: 1, records_in: null } });
    const stopped = report.units.filter((unit) => unit.status === status);
    expect(stopped.filter(({ attempts }) => attempts > 0).length).toBeLessThan(2);
    await provide(4);
    await workspace.succeed(SMALL_REPORT, { incremental: true });
    expect(await instancesIn(workspace)).toEqual(FOUR_SAMPLES_GOLD);
  });

  it("running while it runs, and failed after a bug", async () => {
    const workspace = new Workspace({ data });
    const folder = join(workspace.options.out, "runs");
    const stored = () => readdirSync(folder).map((name) => JSON.parse(readFileSync(join(folder, name), "utf8")));
    const connect = async () => {
      expect(stored()).toMatchObject([{ status: "running", ended_at: null, steps: [{ status: "pending" }] }]);
      expectValidAndStored(stored()[0], workspace.options.out);
      throw new TypeError("a bug");
    };
    await expect(workspace.run(SMALL_REPORT, {}, { connect })).rejects.toThrow("a bug");
    expect(stored()).toMatchObject([{ status: "failed", diagnostics: [{ code: "MDA507" }] }]);
  });
});

describe("a backfill that ends early", () => {
  it("passes off neither its first batch's counts nor its verdict as the run's", async () => {
    const stop = new AbortController();
    const onProgress = ({ batch }) => batch === 2 && stop.abort();
    const report = await new Workspace({ data }).run(REPORT, { batchSize: 1, signal: stop.signal, onProgress });
    expect(report).toMatchObject({ status: "cancelled", validations: [], summary: { records_out: null } });
  });

  it("does not call a step done that has containers left", async () => {
    const source = `${SMALL_REPORT.replace('channel("rpm")', 'sql("nothing", channel("rpm"))')}
      check turning = channel("rpm") > 1 { threshold: 70% }`;
    const report = await new Workspace({ data }).run(source, { batchSize: 1 });
    expect(report).toMatchObject({ status: "partial", validations: [] });
    expect(byStep(report, "status")).toEqual({ "event:e": "failed", "check:turning": "partial" });
  });
});

describe("retrying", () => {
  it("repeats every statement whose reply was lost, and changes neither gold nor a count", async () => {
    const [calm, troubled] = [new Workspace({ data }), new Workspace({ data })];
    const expected = await calm.succeed(REPORT, { batchSize: 2 });
    let cutOff;
    const report = await runThrough(troubled, REPORT, { batchSize: 2 }, async function* (sql, send) {
      yield* send();
      if (!/^(INSERT|MERGE|UPDATE|CREATE)/.test(sql)) return;
      if (cutOff === sql) cutOff = undefined;
      else if (!/_dimension"? SELECT/.test(sql)) {
        cutOff = sql;
        throw new EngineError("Connection dropped", "lost");
      }
    });
    expectValidAndStored(report, troubled.options.out);
    expect(report).toMatchObject({
      status: "succeeded",
      summary: { containers: 3, records_in: 9, records_out: 27, retried: 7 },
      validations: expected.validations,
    });
    expect(byStep(report, "records_in")).toEqual(byStep(expected, "records_in"));
    expect(new Set(codesOf(report.diagnostics))).toEqual(new Set(["MDA508"]));
    // Two batches, each logged twice.
    expect(await troubled.sql("FROM gold_mda_run_log WHERE entry = 'committed'")).toHaveLength(4);
    expect(await troubled.gold()).toEqual(await calm.gold());
    expect(await troubled.gold(["mda_state"])).toMatchObject({ mda_state: { length: 3 * 5 } });
  });

  it.each([
    ["transient", "failed", 4],
    ["lost", "abandoned", 4],
    ["failed", "failed", 1],
  ])("a %s fault that stays leaves the run %s after %i attempts", async (kind, status, attempts) => {
    const workspace = new Workspace({ data });
    const report = await runThrough(workspace, SMALL_REPORT, {}, async function* (sql, send) {
      if (/^CREATE TABLE \S+_cells/.test(sql)) throw new EngineError("no luck", kind);
      yield* send();
    });
    expectValidAndStored(report, workspace.options.out);
    expect(report).toMatchObject({ status, state_transitions: [{ withheld: true }] });
    expect(report.units.find(({ unit_id }) => unit_id === "scan")).toMatchObject({ status, attempts });
  });

  it("tries again when local Spark refuses a task memory, and gives advice if it keeps refusing", async () => {
    // Spark 4.1.2 sent this message.
    const refusal =
      "Job aborted due to stage failure: Task 3 in stage 1378.0 failed 1 times, most recent failure: Lost task 3.0 in stage 1378.0 (TID 1329) (127.0.0.1 executor driver): org.apache.spark.memory.SparkOutOfMemoryError: [UNABLE_TO_ACQUIRE_MEMORY] Unable to acquire 262144 bytes of memory, got 65536. SQLSTATE: 53200";
    const runRefused = (times) => {
      let refusals = 0;
      return runThrough(new Workspace({ data }), SMALL_REPORT, {}, async function* (sql, send) {
        if (/^CREATE TABLE \S+_cells/.test(sql) && refusals++ < times) throw statementError(refusal);
        yield* send();
      });
    };

    const once = await runRefused(1);
    expect(once.status).toBe("succeeded");
    expect(codesOf(once.diagnostics)).toEqual(["MDA508"]);
    const always = await runRefused(Infinity);
    expect(always.status).toBe("failed");
    expect(JSON.stringify(always.diagnostics)).toContain("--batch-size");
  });

  it("gives no success to a run whose counts cannot be read", async () => {
    const report = await runThrough(new Workspace({ data }), REPORT, {}, async function* (sql, send) {
      if (/^SELECT .*'committed'/.test(sql)) throw new EngineError("gone", "lost");
      yield* send();
    });
    expect(report).toMatchObject({ status: "abandoned", validations: [], summary: { records_out: null } });
    expect(codesOf(report.diagnostics)).toContain("MDA501");
  });
});
