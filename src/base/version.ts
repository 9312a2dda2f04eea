import { existsSync, readFileSync } from "node:fs";

// This code runs from the source, from the build and from bundles, which lie at different depths below package.json.
const manifest = ["../package.json", "../../package.json", "../../../package.json"]
  .map((path) => new URL(path, import.meta.url))
  .find(existsSync);

export const VERSION: string = manifest ? JSON.parse(readFileSync(manifest, "utf8")).version : "unknown";
