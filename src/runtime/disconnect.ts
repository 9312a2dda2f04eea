import type { Settings } from "../base/config/settings.js";
import { present } from "../base/support/collections.js";
import { Layout } from "../compiler/storage/layout.js";
import type { Engine } from "../engines/engine.js";

/**
 * Closes the engine. A run that made no table but its log and its lease leaves no new file at `engine.database`: if
 * that name is misspelt, an empty database there would hide the mistake.
 */
export async function disconnect(engine: Engine, settings: Settings): Promise<void> {
  if (settings.engine.type !== "duckdb" || !settings.engine.database) return engine.close();
  const { DuckDbEngine } = await import("../engines/duckdb.js");
  if (!(engine instanceof DuckDbEngine)) return engine.close();
  const { log, lease } = new Layout(settings, engine.dialect);
  return engine.closeAndRemoveIfUnused([log, lease].map(({ name }) => present(name.at(-1))));
}
