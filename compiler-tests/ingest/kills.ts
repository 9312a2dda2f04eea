import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { ingest } from "../../src/ingest/ingest.js";
import { mda } from "../support/cli.js";
import { folderWith } from "../support/environment.js";
import { Workspace } from "../support/reports.js";

const REPORT = 'stats s { measures: { v: integral(channel("v")), seconds: duration() } }';

/** Kills an ingest of the folder `logs` in `template` at each step. `options` are what the `flags` stand for. */
export async function killAtEachStep(template, { flags, options, before, after }) {
  const seen = new Set();
  for (let step = 1, status = null; status === null; step++) {
    const cwd = folderWith();
    cpSync(template, cwd, { recursive: true });
    const results = async () =>
      (await new Workspace({ data: join(cwd, "silver") }).facts(REPORT)).stats_aggregator_fact
        .map((row) => `${row.container_id} ${row.channel_name} ${row.statistic_value}`)
        .sort()
        .join();
    const env = { NODE_OPTIONS: `--import=${new URL("kill-at.mjs", import.meta.url)}`, MDA_KILL_AT: String(step) };
    ({ status } = await mda(["ingest", "logs", "--out", "silver", ...flags], { cwd, env }));
    // After every other kill the next ingest comes first, and has to finish the commit itself.
    if (step % 2 === 1) seen.add(await results());
    await ingest([join(cwd, "logs")], { out: join(cwd, "silver"), ...options });
    expect(await results(), `step ${step}`).toBe(after);
  }
  expect([...seen]).toEqual([before, after]);
}
