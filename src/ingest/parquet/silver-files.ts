import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

const TABLE = /^(channels|(container|channel)_(metrics|tags)|channel_states)(\.parquet)?$/;

/** Whether the file is a table of silver, or a part of one. Silver may lie among the logs, and is none itself. */
export function isSilverFile(path: string): boolean {
  const file = resolve(path);
  const isTable = (each: string): boolean =>
    TABLE.test(basename(each)) &&
    ["container_metrics.parquet", "container_metrics"].some((name) => existsSync(join(dirname(each), name)));
  return file.endsWith(".parquet") && (isTable(file) || isTable(dirname(file)));
}
