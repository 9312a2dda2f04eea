import { hashOf } from "../../base/support/file-bytes.js";
import { withScratch } from "../scratch.js";

/** Whether two Parquet files hold the same samples, though another version of mda may have written one. */
export async function haveSameSamples(stored: string, fresh: string, workFolder: string): Promise<boolean> {
  if ((await hashOf(stored, "sha256")) === (await hashOf(fresh, "sha256"))) return true;
  const digest = (file: string): string =>
    `(SELECT sum(hash(channel_id, tstart, tend, value)) FROM read_parquet(${file}))`;
  return withScratch(
    workFolder,
    async (database) => {
      // A stored file that cannot be read is as good as changed.
      const result = await database
        .runAndReadAll(`SELECT ${digest("$1")} = ${digest("$2")}`, [stored, fresh])
        .catch(() => undefined);
      return result?.getRows()[0]?.[0] === true;
    },
    "256MB",
  );
}
