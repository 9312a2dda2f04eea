import { FORMAT_VERSION, type Layout } from "../../compiler/storage/layout.js";
import { assertLease, freeingLease, takingLease } from "../../compiler/storage/lease.js";
import type { Session } from "../../engines/session.js";
import { eq, expr, RUN_ID, text } from "../../sql/build.js";
import type { Statement } from "../../sql/tree.js";

/** Takes tables from one format to the next. It may be interrupted, so it must be safe to repeat. */
export type Migration = (layout: Layout) => Statement[];

/** The migrations, by the format that each starts from. Format 1 is the first. */
export const MIGRATIONS: ReadonlyMap<number, Migration> = new Map();

/** Upgrades under the lease, a version at a time. Where no migration leads on, the plan's guard refuses the tables. */
export async function migrate(
  session: Session,
  layout: Layout,
  from: number,
  holder: string,
  migrations = MIGRATIONS,
): Promise<void> {
  if (from >= FORMAT_VERSION || !migrations.has(from)) return;
  await session.run(takingLease(layout, text(holder)));
  try {
    await session.run(assertLease(layout).sql);
    for (let version = from; version < FORMAT_VERSION; version++) {
      const migration = migrations.get(version);
      if (!migration) return;
      for (const statement of migration(layout)) await session.run(statement);
      await session.run({
        kind: "update",
        table: layout.lease,
        set: [["format_version", expr(version + 1)]],
        where: eq("run_id", RUN_ID),
      });
    }
  } finally {
    await session.uninterruptible().run(freeingLease(layout, RUN_ID));
  }
}
