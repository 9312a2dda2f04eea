import { basename } from "node:path";
import { type Diagnostic, diagnostic } from "../../base/diagnostics/diagnostic.js";
import { groupBy } from "../../base/support/collections.js";
import { hashOf } from "../../base/support/file-bytes.js";
import { mayBeOneUnit } from "../../base/units/stored.js";
import { listed } from "../listed.js";
import type { LogFile } from "../log-files.js";
import { withoutEnding } from "../tags.js";
import type { Identities } from "./identity.js";
import type { Recording } from "./manifest.js";

// Warnings that only a comparison of recordings can give.

/** Whether the file starts with the bytes that the recording was read from, as a log does that has only grown. */
const continues = async (path: string, { size, content_hash }: Recording): Promise<boolean> =>
  size !== undefined && (await hashOf(path, "sha256", size)) === content_hash;

export async function warnIfCopy(
  log: LogFile,
  recording: Recording,
  others: readonly Recording[],
  identities: Identities,
): Promise<Diagnostic[]> {
  // Such as drive.mf4 and its export drive.csv.
  const isExport = ({ source, stop }: Recording): boolean =>
    stop === recording.stop && withoutEnding(source) === withoutEnding(recording.source);
  const mayBeAlike = (other: Recording): boolean =>
    other.start === recording.start &&
    (other.start > 0 || other.content_hash === recording.content_hash || isExport(other));
  for (const other of others.filter(mayBeAlike)) {
    const isGone = identities.isGone(other);
    const isNamesake = other.start > 0 && basename(other.source) === basename(recording.source);
    // A log that is rotated hands its name on to the next recording.
    const isCopy =
      other.content_hash === recording.content_hash && (isGone || (await continues(identities.pathOf(other), other)));
    // Logs without a date all start at 0, so comparing their content would mean reading every one of them.
    const hasGrown = isGone && other.start > 0 && (await continues(log.path, other));
    if (!isNamesake && !isExport(other) && !isCopy && !hasGrown) continue;
    const message = `${log.path} looks like a copy of the recording \`${other.id}\`. Reports count both.`;
    const fix = isGone
      ? "Its file is gone, so --prune removes it."
      : "If it is one, delete either file and ingest with --prune.";
    return [diagnostic("doubtfulRecording", message, undefined, fix)];
  }
  return [];
}

/** Some loggers reuse their file names. A log that was only corrected, or has only grown, gets no warning. */
export async function warnIfReplaced(
  { path }: LogFile,
  earlier: Recording,
  recording: Recording,
): Promise<Diagnostic[]> {
  const hasSameTimes = earlier.start === recording.start && earlier.stop === recording.stop;
  if (earlier.content_hash === recording.content_hash || hasSameTimes || (await continues(path, earlier))) return [];
  const message = `${path} now covers another time than when it was last ingested, and replaces that recording.`;
  return [diagnostic("doubtfulRecording", message, undefined, "Give each recording a file name or folder of its own.")];
}

export const lostSamples = ({ id }: Recording): Diagnostic =>
  diagnostic(
    "doubtfulRecording",
    `The samples of \`${id}\` have been deleted, so it is removed.`,
    undefined,
    "Ingest its log again.",
  );

/** Warns of channels of one name with different units, since a report would add kilometres to miles. */
export function mixedUnits(recordings: readonly Recording[]): Diagnostic[] {
  const withUnits = recordings.flatMap(({ id, channels }) =>
    channels.flatMap(({ name, unit }) => (unit ? [{ id, name, unit }] : [])),
  );
  return [...groupBy(withUnits, ({ name }) => name)].flatMap(([name, uses]) => {
    const byUnit = groupBy(uses, ({ unit }) => unit);
    const units = [...byUnit.values()].map(([use]) => `${use?.unit} in \`${use?.id}\``);
    const fix =
      'Convert them in the report, as in channel("…").to("km/h"). Or select one kind, as in channel(channel_name: "…", unit: "…").';
    return units.length > 1 && !mayBeOneUnit([...byUnit.keys()])
      ? [diagnostic("confusableChannels", `\`${name}\` has several units: ${listed(units)}.`, undefined, fix)]
      : [];
  });
}
