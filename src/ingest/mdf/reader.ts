import { setImmediate } from "node:timers/promises";
import { fail } from "../../base/diagnostics/diagnostic.js";
import { present } from "../../base/support/collections.js";
import { plural } from "../../base/support/text.js";
import { CanDecoder, requireSignals } from "../can/decoder.js";
import type { Frame } from "../can/frame.js";
import { channelChoice } from "../channel-choice.js";
import type { LogSummary, ReadingSink } from "../log-format.js";
import { formatMoment } from "../microseconds.js";
import type { ReadingOptions } from "../options.js";
import { merged } from "./bus-events.js";
import { DataGroupReader } from "./data-group-reader.js";
import type { MdfFile } from "./file.js";
import { Findings } from "./findings.js";
import type { GroupReader } from "./group-reader.js";
import { type Identification, readIdentification } from "./identification.js";
import type { Measurement } from "./model.js";
import { correctedOrigin, type Origin, originOf, spanOf } from "./start.js";
import * as version3 from "./v3/measurement.js";
import * as version4 from "./v4/measurement.js";

/** The data groups that hold frames are read side by side, so each gets less memory. */
const BATCH_BYTES = { signals: 2 ** 21, frames: 2 ** 17 };
const FRAMES_BETWEEN_PAUSES = 2 ** 14;

function measurementOf(file: MdfFile, identification: Identification, { encoding }: ReadingOptions): Measurement {
  const { version, isUnfinalised } = identification;
  if (!/^[234]\./.test(version)) file.unsupported(`version ${version} of MDF`);
  const measurement = version.startsWith("4")
    ? version4.readMeasurement(file, identification)
    : version3.readMeasurement(file, identification, encoding);
  // A logger may link to a block before it writes it.
  if (!isUnfinalised) file.checkEnd();
  return measurement;
}

export async function readMdf(
  file: MdfFile,
  options: ReadingOptions,
  sink: ReadingSink,
  onProgress: (fraction: number) => void,
): Promise<LogSummary> {
  const identification = readIdentification(file);
  const measurement = measurementOf(file, identification, options);
  const job = { file, identification, measurement, options, sink, onProgress };
  const asStated = await readWithUnit(job, undefined);
  if (asStated) return asStated;
  if (!["ns", "us", "ms", "s"].includes(options.timeFormat ?? "")) {
    const message = `${file.path} has times that span years, if they are seconds as MDF demands.`;
    fail("ambiguousTime", message, undefined, "Give their real unit with --time-format ns, us, ms or s.");
  }
  await sink.clear();
  return present(await readWithUnit(job, options.timeFormat));
}

interface Job {
  readonly file: MdfFile;
  readonly identification: Identification;
  readonly measurement: Measurement;
  readonly options: ReadingOptions;
  readonly sink: ReadingSink;
  onProgress(fraction: number): void;
}

/** Without a `timeUnit`, it gives undefined if the unit that the file states is hard to believe. */
async function readWithUnit(
  job: Job,
  timeUnit: string | undefined,
  corrected?: Origin,
): Promise<LogSummary | undefined> {
  const { file, identification, measurement, options, sink, onProgress } = job;
  const origin = corrected ?? originOf(measurement, options);
  let lastId = 0;
  const newChannelId = (): number => ++lastId;
  const locationOf = (time: number): string => `${file.path}, at ${formatMoment(time)}`;
  const frames = await CanDecoder.open(file.path, options, sink, { newChannelId, locationOf });
  const isChosen = channelChoice(options.channels);
  const reading = {
    file,
    identification,
    start: origin.time + (origin.shift ?? 0),
    timeUnit,
    sink,
    frames,
    isChosen,
    newChannelId,
  };
  const dataGroups = measurement.dataGroups.map((dataGroup) => new DataGroupReader(reading, dataGroup));
  const groups = dataGroups.flatMap((reader) => reader.groups);

  // Without a DBC, the decoder refuses the first frame. The signals of a file that has both are worth reading all the same.
  const skipsFrames = !options.dbc?.length && groups.some(({ chosen }) => chosen.length > 0);
  let skippedFrames = 0;
  await readRecords(dataGroups, skipsFrames ? () => skippedFrames++ : (frame) => frames.add(frame), onProgress);
  const decoded = frames.finish();
  if (timeUnit === undefined && groups.some(({ clock }) => clock?.spansYears)) return undefined;
  const better = corrected ? undefined : correctedOrigin(origin, groups, options);
  if (better) {
    await sink.clear();
    return readWithUnit(job, timeUnit, better);
  }

  const findings = new Findings(file);
  const filled = groups.filter(({ records }) => records > 0);
  findings.notes.push(descriptionOf(identification, filled));
  findings.ofRecords(dataGroups);
  findings.ofClocks(groups, options.skipBadRows ?? false, timeUnit);
  const { start, stop } = spanOf(origin, groups, findings);
  for (const group of filled) if (group.isIncomplete) group.endWithGap(stop);
  const leftOut = findings.ofLeftOut(groups);
  const chosen = filled.flatMap((group) => group.chosen);
  findings.ofChannels(chosen);
  if (skippedFrames > 0) {
    const text = `${file.path} holds ${plural(skippedFrames, "CAN frame")}, which need --dbc to be decoded`;
    if (chosen.length === 0)
      fail("framesWithoutDbc", `${text}.`, undefined, "Give the bus's DBC file with --dbc FILE.");
    findings.warn("channelsLeftOut", `${text.slice(file.path.length)}. They are left out.`);
  }
  if (chosen.length === 0 && decoded.frames === 0) refuseAsEmpty(file, filled, leftOut, options, decoded.notes);
  const hasOwnChannels = filled.some(({ channels }) => channels.length > 0);
  if (!hasOwnChannels && decoded.frames > 0) requireSignals(file.path, decoded);
  return {
    start,
    stop,
    channels: [...groups.flatMap(({ channels }) => channels.map(({ stored }) => stored)), ...decoded.channels],
    tags: measurement.tags,
    hasNoFrames: decoded.frames + skippedFrames === 0,
    notes: [...findings.notes, ...decoded.notes],
    warnings: [...findings.warnings, ...decoded.warnings],
    advice: {
      ifNoSamples: leftOut ?? decoded.warnings[0]?.message,
      ifTimesRepeat: "mda keeps times to the microsecond.",
    },
  };
}

async function readRecords(
  dataGroups: readonly DataGroupReader[],
  onFrame: (frame: Frame) => void,
  onProgress: (fraction: number) => void,
): Promise<void> {
  const length = dataGroups.reduce((sum, reader) => sum + reader.length, 1);
  const hasFrames = ({ groups }: DataGroupReader): boolean => groups.some((group) => group.hasFrames);
  const buses = dataGroups.filter(hasFrames);
  // The file is read synchronously, and Node notices Ctrl-C only in a pause.
  const pause = (position: number): Promise<void> => {
    onProgress(position / length);
    return setImmediate();
  };
  let done = 0;
  for (const reader of dataGroups.filter((each) => !hasFrames(each))) {
    for (const _ of reader.steps(BATCH_BYTES.signals)) await pause(done + reader.position);
    done += reader.length;
  }
  let count = 0;
  for (const frame of merged(buses.map(framesOf))) {
    onFrame(frame);
    if (++count % FRAMES_BETWEEN_PAUSES === 0) await pause(buses.reduce((sum, { position }) => sum + position, done));
  }
}

function* framesOf(reader: DataGroupReader): Generator<Frame> {
  for (const frames of reader.steps(BATCH_BYTES.frames)) yield* frames;
}

function descriptionOf({ version, program, isUnfinalised }: Identification, groups: readonly GroupReader[]): string {
  const records = groups.reduce((sum, group) => sum + group.records, 0);
  const parts = [`MDF ${version}`, program && `written by ${program}`, isUnfinalised && "unfinalised"];
  return [...parts.filter(Boolean), `${plural(records, "record")} in ${plural(groups.length, "group")}`].join(", ");
}

/** The store would blame the rows of a log, so this names the cause. It leaves it to the store to blame `--channels`. */
function refuseAsEmpty(
  file: MdfFile,
  filled: readonly GroupReader[],
  leftOut: string | undefined,
  { channels }: ReadingOptions,
  busNotes: readonly string[],
): void {
  if (filled.length === 0)
    fail("notALog", `${file.path} ${file.isCutOff ? "is cut off before its first record" : "has no records"}.`);
  if (channels !== undefined && leftOut === undefined) return;
  const causes = [...(leftOut ? [leftOut] : []), ...busNotes.map((note) => `${note}.`)];
  fail("unsupportedMdf", [`${file.path} has no channel that mda can store.`, ...causes].join(" "));
}
