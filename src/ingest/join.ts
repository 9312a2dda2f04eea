import { basename } from "node:path";
import { type Diagnostic, diagnostic, fail } from "../base/diagnostics/diagnostic.js";
import { at, groupBy, present, remember } from "../base/support/collections.js";
import { codeAt } from "./column-codes.js";
import { formatOf } from "./formats.js";
import { listed } from "./listed.js";
import type { LogChannel, LogReader, LogSummary, ReadingSink } from "./log-format.js";
import { formatMoment, MICROS } from "./microseconds.js";
import type { ReadingOptions } from "./options.js";
import { onlyChosen } from "./read-log.js";
import type { Tags } from "./store/manifest.js";
import { Sorter } from "./store/sorter.js";
import { Spool } from "./store/spool.js";
import type { WorkFile } from "./work-file.js";

export interface JoinedFile {
  readonly path: string;
  /** The tags in which it differs from the recording's other files. A channel that only this file has gets them. */
  readonly ownTags: Tags;
}

interface ReadFile extends JoinedFile {
  readonly summary: LogSummary;
  readonly sorter: Sorter;
  readonly warnings: readonly Diagnostic[];
  /** What is added to its times. */
  readonly shift: number;
}

/** What one file holds of a channel. */
interface Piece {
  readonly file: ReadFile;
  readonly channel: LogChannel;
  /** Equal for the pieces that a report could not tell apart. */
  readonly label: string;
  /** Equal for the pieces that may be of one channel. */
  readonly key: string;
  /** Equal for the files that have the same channels. */
  readonly layout: string;
  readonly earliest: number;
  readonly latest: number;
}

/** Logs without a date are put on the first days of 1970. */
const UNDATED = 365 * MICROS.day;

/** Reads several files as one recording. A channel that they share goes on from one file to the next. */
export class JoinedReader implements LogReader {
  constructor(
    private readonly files: readonly JoinedFile[],
    private readonly options: ReadingOptions,
    private readonly scratch: WorkFile,
  ) {}

  async read(sink: ReadingSink, onProgress: (fraction: number) => void): Promise<LogSummary> {
    const files = aligned(await this.readFiles(onProgress));
    refuseUndated(files);
    const numeric = numericColumns(files);
    const byKey = [
      ...groupBy(
        files.flatMap((file) => piecesOf(file, numeric)).sort((a, b) => a.earliest - b.earliest),
        ({ key }) => key,
      ).values(),
    ];
    const order = ([piece]: Piece[]): number =>
      files.indexOf(present(piece).file) * 2 ** 32 + present(piece).channel.id;
    const sequences = byKey
      .flatMap((pieces) => (overlapIn(pieces) ? apart(pieces) : [pieces]))
      .sort((a, b) => order(a) - order(b));
    const namesakes = [...groupBy(sequences, (pieces) => at(pieces, 0).label).values()].filter(
      ({ length }) => length > 1,
    );
    const shared = new Set(namesakes.flat());
    const channels: LogChannel[] = [];
    for (const pieces of sequences)
      channels.push(await replay(pieces, channels.length + 1, shared.has(pieces), sink, () => onProgress(1)));
    this.scratch.clear();
    return {
      start: Math.min(...files.map(({ summary, shift }) => summary.start + shift)),
      stop: Math.max(...files.map(({ summary, shift }) => summary.stop + shift)),
      channels,
      tags: Object.fromEntries(files.toReversed().flatMap(({ summary }) => Object.entries(summary.tags ?? {}))),
      hasNoFrames: files.every(({ summary }) => summary.hasNoFrames),
      notes: files.flatMap(({ path, summary }) => summary.notes.map((note) => `${basename(path)}: ${note}`)),
      warnings: [...files.flatMap(({ warnings }) => warnings), ...warnOfShared(namesakes.map((each) => each.flat()))],
    };
  }

  private async readFiles(onProgress: (fraction: number) => void): Promise<ReadFile[]> {
    const spool = new Spool(this.scratch);
    const read: ReadFile[] = [];
    for (const file of this.files) {
      const reader = await (await formatOf(file.path)).open(file.path, this.options);
      const sorter = new Sorter(spool, file.path);
      const onRead = (fraction: number): void => onProgress((read.length + fraction) / this.files.length);
      const summary = await reader.read(onlyChosen(sorter, this.options), onRead);
      const orderWarnings = sorter.checkOrder(this.options.sort ?? false, summary.advice?.ifClockStepsBack);
      read.push({ ...file, summary, sorter, warnings: [...summary.warnings, ...orderWarnings], shift: 0 });
    }
    return read;
  }
}

/** Files that count their time from one start share its zero. Only the earliest count of all is at that start. */
function aligned(files: readonly ReadFile[]): ReadFile[] {
  return files.map((file) => {
    const own = file.summary.placement;
    if (!own) return file;
    const counts = files.flatMap(({ summary: { placement } }) =>
      placement?.start === own.start ? [placement.firstCount] : [],
    );
    const shift = own.firstCount - Math.min(...counts);
    return { ...file, shift, warnings: file.warnings.filter((each) => shift === 0 || !own.doubts.includes(each)) };
  });
}

function refuseUndated(files: readonly ReadFile[]): void {
  const undated = files.find(({ summary }) => summary.start < UNDATED);
  const dated = files.find(({ summary }) => summary.start > 10 * UNDATED && summary.stop > summary.start);
  if (!undated || !dated) return;
  const message = `${undated.path} has no date, so it cannot be joined with ${dated.path}, which starts at ${formatMoment(dated.summary.start)}.`;
  fail("cannotJoin", message, undefined, "Put the date and time in its name, or give them with --start.");
}

/** The names of the columns that hold numbers in some file, and in none have states among them. */
function numericColumns(files: readonly ReadFile[]): Set<string> {
  const channels = files.flatMap(({ summary }) => summary.channels);
  const holding = (what: string): string[] =>
    channels.filter(({ column }) => column?.holds === what).map(({ name }) => name);
  const mixed = new Set(holding("both"));
  return new Set(holding("numbers").filter((name) => !mixed.has(name)));
}

function piecesOf(file: ReadFile, numeric: ReadonlySet<string>): Piece[] {
  const seen = new Map<string, number>();
  const keyed = file.summary.channels.map((channel) => {
    const named = JSON.stringify([channel.name, channel.unit, channel.tags ?? {}]);
    seen.set(named, (seen.get(named) ?? 0) + 1);
    const label = `${named} ${seen.get(named)}`;
    // The codes of a column of text must not go on as another file's numbers.
    const isText = numeric.has(channel.name) && (channel.column?.codes.size ?? 0) > 0;
    return { channel, label, key: `${label} ${isText}` };
  });
  const layout = keyed
    .map(({ key }) => key)
    .sort()
    .join();
  return keyed.flatMap(({ channel, label, key }) => {
    const span = file.sorter.spanOf(channel.id);
    return span
      ? [{ file, channel, label, key, layout, earliest: span.earliest + file.shift, latest: span.latest + file.shift }]
      : [];
  });
}

/** The first two that cover the same time, of pieces that are in order of their starts. */
function overlapIn(pieces: readonly Piece[]): [Piece, Piece] | undefined {
  const second = pieces.findIndex(({ earliest }, index) => index > 0 && earliest < at(pieces, index - 1).latest);
  return second < 0 ? undefined : [at(pieces, second - 1), at(pieces, second)];
}

/** Files with different channels may each have one of the same name, such as a counter. Those stay separate channels. */
function apart(pieces: readonly Piece[]): Piece[][] {
  const sequences = [...groupBy(pieces, ({ layout }) => layout).values()];
  const [first, second] = sequences.map(overlapIn).find(Boolean) ?? [];
  if (!first || !second) return sequences;
  const message =
    `${first.file.path} and ${second.file.path} cannot be joined: they have the same channels, and both have readings of ` +
    `\`${first.channel.name}\` from ${formatMoment(second.earliest)} on.`;
  const fix = "If they are separate recordings, or their clocks each start anew, join by a tag in which they differ.";
  return fail("cannotJoin", message, undefined, fix);
}

function warnOfShared(shared: readonly Piece[][]): Diagnostic[] {
  const [first] = shared[0] ?? [];
  if (!first) return [];
  const names = listed(shared.map((pieces) => `\`${at(pieces, 0).channel.name}\``));
  const message = `${first.file.path} and files that are joined with it have different channels of the same name: ${names}.`;
  return [
    diagnostic(
      "confusableChannels",
      message,
      undefined,
      'Select one by its file, as in channel(channel_name: "…", file: "…").',
    ),
  ];
}

/** Gives the pieces' readings to `sink` as one channel. */
async function replay(
  pieces: readonly Piece[],
  id: number,
  isShared: boolean,
  sink: ReadingSink,
  onPause: () => void,
): Promise<LogChannel> {
  const { channel: first, file } = at(pieces, 0);
  const { states, codeOf } = joinedStates(pieces.map(({ channel }) => channel));
  const added = [...(pieces.length === 1 ? file.ownTags : []), ...(isShared ? [["file", basename(file.path)]] : [])];
  const channel = {
    id,
    name: first.name,
    unit: first.unit,
    tags: { ...Object.fromEntries(added), ...first.tags },
    states,
  };
  for (const {
    channel: own,
    file: { sorter, shift },
  } of pieces) {
    await sorter.replay(
      own.id,
      ({ times, values, locationOf }) => {
        const shifted = shift === 0 ? times : times.map((time) => time + shift);
        sink.add({
          channel,
          times: shifted,
          values: codeOf ? values.map((value) => codeOf(own, value)) : values,
          locationOf,
        });
      },
      onPause,
    );
  }
  return channel;
}

interface JoinedStates {
  readonly states: Map<number, string>;
  readonly codeOf?: (channel: LogChannel, value: number) => number;
}

/** Numbers, and words such as on and off, keep their values. Only the codes are given anew. */
function joinedColumns(channels: readonly LogChannel[]): JoinedStates {
  const lows = channels.flatMap(({ column }) => column?.least ?? []);
  const least = lows.length > 0 ? lows.reduce((a, b) => Math.min(a, b)) : undefined;
  const states = new Map<number, string>();
  const codes = new Map<string, number>();
  for (const { states: own = [], column } of channels)
    for (const [value, label] of own) {
      const joined = column?.codes.has(value) ? remember(codes, label, () => codeAt(codes.size, least)) : value;
      remember(states, joined, () => label);
    }
  const codeOf = ({ column, states: own }: LogChannel, value: number): number =>
    column?.codes.has(value) ? present(codes.get(present(own?.get(value)))) : value;
  return codes.size > 0 ? { states, codeOf } : { states };
}

/** Each file numbers its texts for itself. So the later files' states take the numbers that their labels already have. */
function joinedStates(channels: readonly LogChannel[]): JoinedStates {
  if (channels.every(({ column }) => column)) return joinedColumns(channels);
  const all = channels.flatMap(({ states }) => [...(states ?? [])]);
  const states = new Map(all);
  if (all.every(([value, label]) => states.get(value) === label)) return { states };
  const codes = new Map<string, number>();
  for (const [, label] of all) remember(codes, label, () => codes.size);
  return {
    states: new Map([...codes].map(([label, code]) => [code, label])),
    codeOf: (channel, value) => {
      const label = channel.states?.get(value);
      return label === undefined ? value : present(codes.get(label));
    },
  };
}
