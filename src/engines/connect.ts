import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { expandEnvironment } from "../base/config/environment.js";
import type { Settings } from "../base/config/settings.js";
import { fail } from "../base/diagnostics/diagnostic.js";
import type { Engine } from "./engine.js";

/**
 * Connects to the engine that the settings name. DuckDB's database lies in the folder `out`, unless the config names a
 * file. Without `out`, DuckDB runs in memory.
 */
export async function connect(
  { engine, folder }: Settings,
  out: string | undefined,
  readOnly = false,
): Promise<Engine> {
  const expand = (text: string): string =>
    expandEnvironment(text, (message) => fail("invalidConfig", `engine: ${message}`));
  // Each driver takes a while to load, so only the one that is needed is imported.
  switch (engine.type) {
    case "spark": {
      const { SparkEngine } = await import("./spark.js");
      return new SparkEngine(expand(engine.remote));
    }
    case "databricks": {
      const workspace = (await import("./databricks/workspace.js")).resolveWorkspace(engine);
      const { DatabricksEngine } = await import("./databricks/engine.js");
      return new DatabricksEngine(workspace);
    }
    case "duckdb": {
      const path = out && (engine.database ? resolve(folder, expand(engine.database)) : resolve(out, "mda.duckdb"));
      const { DuckDbEngine } = await import("./duckdb.js");
      return DuckDbEngine.open(
        path && (!readOnly || existsSync(path)) ? path : undefined,
        readOnly,
        engine.memory_limit,
      );
    }
  }
}
