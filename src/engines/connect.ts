import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { expandEnvironment } from "../base/config/environment.js";
import type { Settings } from "../base/config/settings.js";
import { fail } from "../base/diagnostics/diagnostic.js";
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
