import { Layout } from "../../compiler/storage/layout.js";
import { freeingLease } from "../../compiler/storage/lease.js";
import { type ProjectOptions, settingsFor } from "../../language/project.js";
import { text } from "../../sql/build.js";
import { withSession } from "../with-session.js";
import { DEFAULT_OUT } from "./run.js";
import { readLease } from "./stored-gold.js";

/** Frees the lease of a run that died, and tells which run held it. Make sure first that its statements have ended. */
export async function unlock(
  file: string,
  options: ProjectOptions & { readonly out?: string } = {},
): Promise<{ run_id: string; held_by: string } | null> {
  const settings = await settingsFor(file, options);
  return withSession(settings, { out: options.out ?? DEFAULT_OUT }, async (session) => {
    const layout = new Layout(settings, session.engine.dialect);
    const lease = await readLease(session, layout);
    if (!lease?.run_id) return null;
    await session.run(freeingLease(layout, text(String(lease.run_id))));
    return { run_id: String(lease.run_id), held_by: String(lease.held_by) };
  });
}
