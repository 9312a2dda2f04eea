import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import type { Config } from "../../base/config/schema.js";
import type { Settings } from "../../base/config/settings.js";
import { type Diagnostic, MdaError } from "../../base/diagnostics/diagnostic.js";
import { homeFolder } from "../../engines/databricks/api/files.js";
import { Rest } from "../../engines/databricks/api/rest.js";
import type { DatabricksConfig } from "../../engines/databricks/settings.js";
import { resolveWorkspace } from "../../engines/databricks/workspace.js";
import { Session } from "../../engines/session.js";
import { type ProjectOptions, settingsFor } from "../../language/project.js";
import type { RunReport } from "../../run-report/model.js";
import { submit } from "../../runtime/jobs/index.js";
import { run } from "../../runtime/run/run.js";
import { withSession } from "../../runtime/with-session.js";
import { call, select, table } from "../../sql/build.js";
import { expectEqual } from "./expect-equal.js";
import { expectedGold, REPORT, reconciliation, silverRows } from "./fleet.js";

export interface SmokeOptions extends Pick<ProjectOptions, "config" | "profile"> {
  /** Default: that of the config's gold, else the workspace's. */
  readonly catalog?: string;
  readonly signal?: AbortSignal;
  readonly onStep: (title: string, passed: boolean) => void;
}

/** Tries the engine and a job on a workspace, in a schema and a folder of its own. Returns what went wrong. */
export async function smokeTest(options: SmokeOptions): Promise<Diagnostic[]> {
  const given = await settingsFor("smoke.mda", options);
  const engine: DatabricksConfig = given.engine.type === "databricks" ? given.engine : { type: "databricks" };
  return new SmokeTest({ ...given, engine }, options).run();
}

class SmokeTest {
  private readonly schema = `mda_smoke_${randomBytes(6).toString("hex")}`;
  private readonly rest: Rest;
  private readonly problems: Diagnostic[] = [];
  /** What must be removed, the latest first. */
  private readonly removals: [title: string, remove: () => Promise<unknown>][] = [];
  private catalog = "";

  constructor(
    private readonly settings: Settings & { readonly engine: DatabricksConfig },
    private readonly options: SmokeOptions,
  ) {
    this.rest = new Rest(resolveWorkspace(settings.engine));
  }

  async run(): Promise<Diagnostic[]> {
    const { host, warehouseId } = this.rest.workspace;
    const local = mkdtempSync(join(tmpdir(), "mda-smoke-"));
    const steps: [string, () => Promise<void>][] = [
      [`connect to the warehouse ${warehouseId} of ${host}`, () => this.findCatalog()],
      [`store two drives in the new schema ${this.schema}`, () => this.createSilver()],
      ["run a report on them, and check its figures", () => this.runReport(local)],
      ["submit it as a job with a third drive, and check its figures", () => this.submitReport(local)],
    ];
    try {
      for (const [title, action] of steps) {
        if (this.problems.length === 0 && !this.options.signal?.aborted) await this.step(title, action);
      }
    } finally {
      rmSync(local, { recursive: true, force: true });
      for (const [title, remove] of this.removals) await this.step(title, remove);
    }
    return this.problems;
  }

  private async step(title: string, action: () => Promise<unknown>): Promise<void> {
    try {
      await action();
      this.options.onStep(title, true);
    } catch (error) {
      this.options.onStep(title, false);
      if (error instanceof MdaError) this.problems.push(...error.diagnostics);
      else if (!this.options.signal?.aborted) throw error;
    }
  }

  private withSession<T>(action: (session: Session) => Promise<T>): Promise<T> {
    return withSession(this.settings, {}, ({ engine }) => action(new Session(engine, "", this.options.signal)));
  }

  private async findCatalog(): Promise<void> {
    const current = select([{ name: call("current_catalog") }]);
    const [row] = await this.withSession((session) => session.rows(current));
    this.catalog = this.options.catalog ?? this.settings.sink.catalog ?? String(row?.name);
  }

  private createSilver(): Promise<void> {
    const name = [this.catalog, this.schema];
    const drop = (): Promise<void> =>
      withSession(this.settings, {}, async (session) => {
        await session.run({ kind: "dropSchema", name });
      });
    this.removals.unshift([`drop the schema ${name.join(".")}`, drop]);
    return this.withSession(async (session) => {
      await session.run({ kind: "createSchema", name });
      for (const [own, query] of Object.entries(silverRows([1, 2])))
        await session.run({ kind: "createTableAs", mode: "if absent", table: table(...name, own), query });
    });
  }

  private async runReport(local: string): Promise<void> {
    const file = join(local, "smoke.mda");
    writeFileSync(file, REPORT + reconciliation(this.nameOf("channels")));
    await this.verify(await run(file, { config: this.config(), out: local, signal: this.options.signal }), [1, 2], 4);
  }

  private async submitReport(local: string): Promise<void> {
    const { signal } = this.options;
    await this.withSession(async (session) => {
      for (const [own, query] of Object.entries(silverRows([3])))
        await session.run({ kind: "insert", table: table(this.catalog, this.schema, own), query });
    });
    const folder = `${await homeFolder(this.rest, signal)}/.${this.schema}`;
    const request = { needs: "CAN MANAGE on that folder", reply: z.object({}), purpose: `change ${folder}` };
    await this.rest.call({ ...request, path: "/api/2.0/workspace/mkdirs", body: { path: folder } });
    this.removals.unshift([
      `delete the folder ${folder}`,
      () => this.rest.call({ ...request, path: "/api/2.0/workspace/delete", body: { path: folder, recursive: true } }),
    ]);
    const file = join(local, "smoke.mda");
    writeFileSync(file, REPORT);
    const config = { ...this.config(), job: { folder } };
    // The job is incremental, so it reads only the new drive's samples.
    await this.verify(await submit(file, { config, out: local, signal }), [1, 2, 3], 2);
  }

  private async verify(report: RunReport, drives: readonly number[], samples: number): Promise<void> {
    if (report.status !== "succeeded") throw new MdaError(report.diagnostics);
    expectEqual("The number of samples read", report.summary.records_in, samples);
    await this.withSession(async (session) => {
      for (const [entity, expected] of Object.entries(expectedGold(drives))) {
        const columns = Object.keys(expected[0] ?? {});
        const from = table(this.catalog, this.schema, `smoke_${entity}`);
        expectEqual(entity, await session.rows(select(columns, { from, orderBy: columns })), expected);
      }
    });
  }

  private nameOf(own: string): string {
    return [this.catalog, this.schema, own].join(".");
  }

  private config(): Config {
    const place = { catalog: this.catalog, schema: this.schema };
    return {
      engine: this.settings.engine,
      source: {
        container_metrics_table: this.nameOf("container_metrics"),
        channel_metrics_table: this.nameOf("channel_metrics"),
        channels_uri: this.nameOf("channels"),
      },
      unity_sink: place,
      metadata_config: place,
    };
  }
}
