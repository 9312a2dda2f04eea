import { existsSync, readFileSync } from "node:fs";

// The build lies one folder deeper than the source.
const manifest = ["../../package.json", "../../../package.json"]
  .map((path) => new URL(path, import.meta.url))
  .find(existsSync);

export const VERSION: string = manifest ? JSON.parse(readFileSync(manifest, "utf8")).version : "unknown";
