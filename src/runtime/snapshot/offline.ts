import { existsSync } from "node:fs";
import type { Settings } from "../../base/config/settings.js";
import type { KnownTables } from "../../compiler/plan/target.js";
import { savedSides } from "../../compiler/snapshot/saved-columns.js";
import { savedSnapshot } from "../../compiler/snapshot/saved-snapshot.js";
import { assumedSnapshot, type Snapshot } from "../../compiler/snapshot/snapshot.js";
import { Session } from "../../engines/session.js";
import type { Project } from "../../language/project.js";
import type { Dialect } from "../../sql/dialects.js";
import { type FolderAccess, probeSilver } from "./probe-silver.js";

/** What can be known of a report's tables without a server, and without writing into the folder of its data. */
export async function tablesKnownOffline(project: Project, dialect: Dialect): Promise<KnownTables> {
  const silver = project.report.definitions.length > 0 ? await silverKnownOffline(project.settings, dialect) : null;
  return { silver, sides: savedSides(project, dialect) };
}

/** Where nothing is known, the usual columns are assumed, and the plan verifies them before it trusts them. */
export async function silverKnownOffline(settings: Settings, dialect: Dialect): Promise<Snapshot> {
  return (await localSnapshot(settings, dialect, "read only")) ?? assumedSnapshot(settings.source.location, dialect);
}

/** The columns of the files, if the data is a folder on this machine. Otherwise what `mda catalog` saved, if anything. */
export async function localSnapshot(
  settings: Settings,
  dialect: Dialect,
  access: FolderAccess,
): Promise<Snapshot | undefined> {
  const { location } = settings.source;
  if (location.kind !== "folder" || !existsSync(location.path)) return savedSnapshot(settings, dialect);
  const engine = await (await import("../../engines/duckdb.js")).DuckDbEngine.open(undefined);
  try {
    // The plan runs later, when the columns may have changed, so it has to verify them.
    return { ...(await probeSilver(new Session(engine), settings.source, access)), origin: "saved" };
  } finally {
    await engine.close();
  }
}
