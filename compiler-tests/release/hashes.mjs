import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

/** Between them, these set everything in a config that enters a hash. */
const CONFIGS = {
  default: {},
  raw: {
    query_engine: {
      data_type: "RAW",
      drop_implausible_data: true,
      max_gap: "5s",
      time_unit: "ns",
      container_time_unit: "ms",
      time_origin: "container_start",
    },
  },
};

/** A line for each step of each program in `folder`, with the hash that a built checkout gives it. */
export async function hashesOf(checkout, folder) {
  const { exports } = JSON.parse(readFileSync(join(checkout, "package.json"), "utf8"));
  const { explain } = await import(pathToFileURL(join(checkout, exports["."].default)).href);
  // `channels.mda` is only there to be imported.
  const programs = readdirSync(folder, { recursive: true }).filter((name) => /(?<!channels)\.mda$/.test(name));
  const lines = [];
  for (const program of programs.sort()) {
    for (const [name, config] of Object.entries(CONFIGS)) {
      const { steps } = await explain(join(folder, program), { config });
      lines.push(...steps.map((step) => `${program} (${name}) ${step.step_id} ${step.definition_hash}`));
    }
  }
  return lines;
}
