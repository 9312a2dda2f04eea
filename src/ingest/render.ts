import { at, groupBy } from "../base/support/collections.js";
import { plural } from "../base/support/text.js";
import type { IngestedFile, IngestResult } from "./ingest.js";
import { listed } from "./listed.js";
import { formatMoment, MICROS } from "./microseconds.js";

const CHANNELS_SHOWN = 12;

/** What was understood of each file that changed anything, and the totals. */
export function renderIngest({ files, passed_over, removed, containers }: IngestResult, out: string): string[] {
  // A file that is split has an entry for each part. It counts as updated unless they all fared alike.
  const statuses = [...groupBy(files, ({ path }) => path).values()].map((parts) =>
    parts.every(({ status }) => status === parts[0]?.status) ? parts[0]?.status : "updated",
  );
  const counts = (["new", "updated", "unchanged", "failed"] as const)
    .map((status) => ({ status, count: statuses.filter((each) => each === status).length }))
    .filter(({ count }) => count > 0)
    .map(({ status, count }) => `${count} ${status}`);
  const byRecording = groupBy(files, ({ recording }) => recording?.container_id).values();
  const failed = files.filter(({ status }) => status === "failed");
  return [
    ...[...byRecording].flatMap((joined) =>
      linesOf({ ...at(joined, 0), path: listed(joined.map(({ path }) => path)) }),
    ),
    ...failed.map(({ path }) => `Skipped ${path}; what was ingested before is as it was.`),
    ...(passed_over.length > 0
      ? [`Passed over, as they do not look like logs (name a file to read it): ${listed(passed_over, 3)}`]
      : []),
    ...(removed.length > 0 ? [`Removed ${listed(removed)}`] : []),
    `${plural(statuses.length, "file")}${counts.length > 0 ? `: ${counts.join(", ")}` : ""}. ${out} holds ${plural(containers, "recording")}.`,
  ];
}

function linesOf({ path, status, recording, notes }: IngestedFile): string[] {
  if (!recording || status === "unchanged") return [];
  const { container_id, start_ts, stop_ts, tags, channels } = recording;
  const samples = channels.reduce((sum, channel) => sum + channel.samples, 0);
  const names = channels.map(({ name, unit }) => (unit ? `${name} [${unit}]` : name));
  const pairs = Object.entries(tags).map((pair) => pair.join("="));
  const details = [
    ...notes,
    `From ${formatMoment(start_ts)} for ${((stop_ts - start_ts) / MICROS.second).toLocaleString("en-US")} s`,
    `${plural(samples, "sample")} in ${plural(channels.length, "channel")}: ${listed(names, CHANNELS_SHOWN)}`,
    ...(pairs.length > 0 ? [`Tags: ${pairs.join(", ")}`] : []),
  ];
  return [`${path}: ${status}, as \`${container_id}\``, ...details.map((line) => `  ${line}`), ""];
}
