import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { expandEnvironment } from "../config/environment.js";
import type { Settings } from "../config/settings.js";
import { fail } from "../diagnostics/diagnostic.js";
import { Layout } from "../lowering/gold/layout.js";
import { present } from "../support/collections.js";
import type { Engine } from "./engine.js";

/** `out` holds the embedded database, unless the config names one; without it, DuckDB runs in memory. */
export async function connect(
  { engine, folder }: Settings,
  out: string | undefined,
  readOnly = false,
): Promise<Engine> {
  const expand = (text: string): string =>
    expandEnvironment(text, (message) => fail("invalidConfig", `engine: ${message}`));
  // Each driver takes a while to load.
  if (engine.type === "spark") return new (await import("./spark.js")).SparkEngine(expand(engine.remote));
  if (engine.type === "databricks") {
    const workspace = (await import("./databricks/workspace.js")).resolveWorkspace(engine);
    return new (await import("./databricks/engine.js")).DatabricksEngine(workspace);
  }
  const path = out && (engine.database ? resolve(folder, expand(engine.database)) : resolve(out, "mda.duckdb"));
  const { DuckDbEngine } = await import("./duckdb.js");
  return DuckDbEngine.open(path && (!readOnly || existsSync(path)) ? path : undefined, readOnly, engine.memory_limit);
}

/**
 * Closes the engine. A run that made no table but its log and its lease leaves no new file at `engine.database`: if
 * that name is misspelt, an empty database there would hide the mistake.
 */
export async function disconnect(engine: Engine, settings: Settings): Promise<void> {
  if (settings.engine.type !== "duckdb" || !settings.engine.database) return engine.close();
  const { DuckDbEngine } = await import("./duckdb.js");
  if (!(engine instanceof DuckDbEngine)) return engine.close();
  const { log, lease } = new Layout(settings, engine.dialect);
  return engine.closeAndRemoveIfUnused([log, lease].map(({ name }) => present(name.at(-1))));
}
