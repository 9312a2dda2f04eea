import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { fail } from "../../base/diagnostics/diagnostic.js";
import { readJson } from "../../base/support/nesting.js";
import { messageOf } from "../../base/support/text.js";

export const MANIFEST_NAME = "mda.ingest.json";
/** A stored format. A change to it, or to the tables, needs a new version and a way to read the old. */
const SCHEMA = "mda.ingest/2";
/** It lacks only fields that are optional. */
const FIRST_SCHEMA = "mda.ingest/1";

const tagsSchema = z.array(z.tuple([z.string(), z.string()]));

const channelSchema = z.object({
  id: z.int(),
  name: z.string(),
  unit: z.string().nullable(),
  samples: z.int(),
  tags: tagsSchema.optional(),
  /** The labels of its values. */
  states: z.array(z.tuple([z.number(), z.string()])).optional(),
});

const fileSchema = z.object({
  /** Relative to the silver folder, with forward slashes. */
  source: z.string(),
  content_hash: z.string(),
  /** The file's size in bytes. With it, a log that has only grown can be told from a different log. */
  size: z.int().optional(),
  /** The tags that the user gave. */
  tags: tagsSchema,
});

const recordingSchema = z.object({
  id: z.string(),
  ...fileSchema.shape,
  /** If `--join-by` made it. Its own `source` is then that of the first file, and its `tags` are those that all share. */
  joined: z.object({ tag: z.string(), value: z.string(), files: z.array(fileSchema).min(1) }).optional(),
  /** If `--split-by` made it: the id of the whole file, and this part's values. */
  split: z.object({ id: z.string(), values: tagsSchema }).optional(),
  /** A hash of everything besides the content that decides how the log is read: its path, the options and the version. */
  reading_hash: z.string(),
  /** A hash of the DBC files, if the log may hold CAN frames. */
  dbc_hash: z.string().optional(),
  /** Only the first release wrote and used this. */
  samples_hash: z.string().optional(),
  /** When its samples last changed. Times are microseconds since the epoch. */
  modified: z.int(),
  start: z.int(),
  stop: z.int(),
  /** The tags that the file's header gave. */
  header_tags: tagsSchema.optional(),
  channels: z.array(channelSchema),
});

export type Recording = z.infer<typeof recordingSchema>;
export type StoredFile = z.infer<typeof fileSchema>;
export type StoredChannel = z.infer<typeof channelSchema>;
export type Tags = z.infer<typeof tagsSchema>;

export const filesOf = (recording: Recording): readonly StoredFile[] => recording.joined?.files ?? [recording];

/** The tags that the user asked for. A recording's channels have these too. */
export const chosenTagsOf = ({ tags, split }: Recording): Tags => [...new Map([...tags, ...(split?.values ?? [])])];

/** The user's tags overrule the header's. */
export const containerTagsOf = (recording: Recording): Tags => [
  ...new Map([...(recording.header_tags ?? []), ...chosenTagsOf(recording)]),
];

export const manifestText = (recordings: readonly Recording[]): string =>
  `{"schema": "${SCHEMA}", "recordings": [\n${recordings.map((each) => JSON.stringify(each)).join(",\n")}\n]}\n`;

/** Undefined if the folder has no manifest. */
export function readManifest(silver: string): Recording[] | undefined {
  const path = join(silver, MANIFEST_NAME);
  if (!existsSync(path)) return undefined;
  try {
    const { schema, recordings } = readJson<{ schema: unknown; recordings: Recording[] }>(path);
    if (schema !== SCHEMA && schema !== FIRST_SCHEMA)
      throw new Error(`this version of mda reads ${SCHEMA}, not ${schema}`);
    const parsed = z.array(recordingSchema).safeParse(recordings);
    if (!parsed.success) throw new Error("its list of recordings is damaged");
    return parsed.data;
  } catch (error) {
    const fix = "Use the version of mda that wrote it, or ingest the logs into a new folder.";
    return fail("notOurFolder", `Cannot read ${path}: ${messageOf(error)}.`, undefined, fix);
  }
}
