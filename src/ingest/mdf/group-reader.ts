import { groupBy } from "../../base/support/collections.js";
import type { Frame, FrameSink } from "../can/frame.js";
import type { ReadingSink } from "../log-format.js";
import { type BusEvent, busEventOf, framesIn } from "./bus-events.js";
import { ByteValues } from "./byte-values.js";
import { ChannelReader, whyLeftOut } from "./channel-reader.js";
import { Clock, isClock } from "./clock.js";
import type { MdfFile } from "./file.js";
import type { Identification } from "./identification.js";
import { type Channel, type DataGroup, type Group, masterOf } from "./model.js";
import type { Batch } from "./records.js";

/** What all groups of one file share while it is read. */
export interface Reading {
  readonly file: MdfFile;
  readonly identification: Identification;
  /** The moment from which times count. */
  readonly start: number;
  /** Overrules the unit that the file gives its times. */
  readonly timeUnit: string | undefined;
  readonly sink: ReadingSink;
  readonly frames: FrameSink;
  isChosen(name: string): boolean;
  newChannelId(): number;
}

/** Gives the readings in one group's records to the sink, and keeps what must be said about the group. */
export class GroupReader {
  records = 0;
  /** Whether the file lacks some of the group's records. */
  isIncomplete = false;
  /** How many records follow those that the file counts. */
  uncounted = 0;
  readonly clock: Clock | undefined;
  readonly busEvent: BusEvent | undefined;
  readonly channels: ChannelReader[] = [];
  readonly chosen: readonly ChannelReader[];
  readonly leftOut: { name: string; reason: string }[] = [];
  private readonly payloads: ByteValues | undefined;

  constructor(
    private readonly reading: Reading,
    dataGroup: DataGroup,
    readonly group: Group,
  ) {
    const { file, identification, isChosen } = reading;
    const bytesOf = (channel: Channel): ByteValues =>
      new ByteValues(file, dataGroup, channel, identification.hasWrongOffsets);
    const master = masterOf(group.timedBy?.groups[0] ?? group);
    this.clock = master && isClock(master) ? new Clock(master, reading.start, reading.timeUnit) : undefined;
    this.busEvent = busEventOf(group);
    this.payloads = this.clock && this.busEvent?.frame && bytesOf(this.busEvent.frame.payload);
    const untimed =
      master && master.masterOf !== "time" ? `channels measured against ${master.masterOf}` : "channels without times";
    const namesakes = groupBy(
      group.channels.filter((channel) => channel !== master),
      ({ name }) => name,
    );
    for (const [index, channel] of group.channels.entries()) {
      if (channel === master || channel.type === "structure" || this.busEvent?.channels.has(channel)) continue;
      const name = channel.name || `Channel ${index + 1}`;
      const reason = whyLeftOut(channel) ?? (this.clock ? undefined : untimed);
      if (reason) {
        if (isChosen(name)) this.leftOut.push({ name, reason });
        continue;
      }
      const same = namesakes.get(channel.name) ?? [];
      const tags = same.length > 1 ? { ...channel.tags, occurrence: String(same.indexOf(channel) + 1) } : channel.tags;
      const texts = channel.type === "text" ? bytesOf(channel) : undefined;
      this.channels.push(new ChannelReader({ ...channel, name, tags }, reading.newChannelId(), texts));
    }
    this.chosen = this.channels.filter(({ channel }) => isChosen(channel.name));
  }

  get hasFrames(): boolean {
    return this.payloads !== undefined;
  }

  /** Whether anything is taken from its records but their times. */
  get isWanted(): boolean {
    return this.hasFrames || this.chosen.length > 0;
  }

  /** `timed` has the records that hold the times. Returns the batch's CAN frames, if the group is one of those. */
  add(batch: Batch, timed = batch): Generator<Frame> | undefined {
    const { busEvent, payloads } = this;
    const { frames } = this.reading;
    this.records += batch.starts.length;
    if (busEvent && !payloads) frames.skip(busEvent.noun, batch.starts.length);
    const times = this.clock?.timesOf(timed);
    if (!times) return undefined;
    this.addReadings(batch, times);
    return (
      busEvent?.frame &&
      payloads &&
      framesIn(batch, times, busEvent.frame, payloads, () => frames.skip("incomplete frame"))
    );
  }

  private addReadings(batch: Batch, allTimes: Float64Array): void {
    const { file, sink } = this.reading;
    const timed = (numbers: Float64Array): Float64Array =>
      this.clock?.impossible ? numbers.filter((_, index) => !Number.isNaN(allTimes[index])) : numbers;
    const times = timed(allTimes);
    const values = new Float64Array(allTimes.length);
    const locationOf = (index: number): string =>
      `${file.path}, ${this.group.name}, record ${batch.first + 1 + (times === allTimes ? index : allTimes.indexOf(times[index] as number))}`;
    for (const reader of this.chosen) {
      reader.read(batch, values);
      sink.add({ channel: reader.stored, times, values: timed(values), locationOf });
    }
  }

  /** Where records are lost, the last value must not hold in their place. It holds for one usual interval. */
  endWithGap(stop: number): void {
    const { earliest = 0, latest = stop } = this.clock ?? {};
    const time = latest + Math.max(1, Math.round((latest - earliest) / Math.max(1, this.records - 1)));
    if (!(time < stop)) return;
    const gap = {
      times: Float64Array.of(time),
      values: Float64Array.of(Number.NaN),
      locationOf: () => this.reading.file.path,
    };
    for (const { stored } of this.chosen) this.reading.sink.add({ channel: stored, ...gap });
  }
}
