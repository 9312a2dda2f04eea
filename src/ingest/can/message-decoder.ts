import { groupBy } from "../../base/support/collections.js";
import { countsFromZero, isNoUnit } from "../labels.js";
import type { LogChannel, ReadingSink } from "../log-format.js";
import type { Message, Range, Signal } from "./dbc/database.js";
import { MOST_DATA_BYTES } from "./frame.js";
import { FrameBatch } from "./frame-batch.js";
import { SignalBits } from "./signal-bits.js";

/** What the decoders of one recording's messages share. */
export interface Decoding {
  readonly batch: FrameBatch;
  readonly sink: ReadingSink;
  isChosen(name: string): boolean;
  newChannelId(): number;
  locationOf(place: number): string;
}

/** A signal of one message on one bus, and what has been seen of it. */
export class DecodedSignal {
  readonly bits: SignalBits;
  /** It is made with the first reading. */
  channel: LogChannel | undefined;
  /** How many frames should have held it. */
  expected = 0;
  /** How many of those ended before it. */
  cutOff = 0;
  notFinite = 0;
  outOfRange = 0;
  /** If it is a quantity, how many of its values have a label such as "not available", and the first such label. */
  special = 0;
  specialLabel: string | undefined;
  /** If it is a multiplexer, how often its value selected no signal. */
  unselected = 0;
  readonly multiplexed: { readonly decoded: DecodedSignal; readonly ranges: readonly Range[] }[] = [];

  constructor(
    readonly signal: Signal,
    readonly isChosen: boolean,
  ) {
    this.bits = new SignalBits(signal);
  }
}

const times = new Float64Array(FrameBatch.ROWS);
const values = new Float64Array(FrameBatch.ROWS);

/** Decodes the frames of one message, from one sender on one bus. */
export class MessageDecoder {
  /** The rows of the batch that hold such frames. */
  rows: number[] = [];
  readonly signals: DecodedSignal[];
  private readonly roots: readonly DecodedSignal[];
  private readonly byName: ReadonlyMap<string, readonly DecodedSignal[]>;

  constructor(
    readonly message: Message,
    private readonly tags: Readonly<Record<string, string>>,
    private readonly decoding: Decoding,
  ) {
    const decodedOf = (signal: Signal): DecodedSignal => new DecodedSignal(signal, decoding.isChosen(signal.name));
    this.roots = message.signals.map(decodedOf);
    this.signals = [...this.roots];
    // The loop also visits the signals that it appends.
    for (const multiplexer of this.signals) {
      for (const { signal, ranges } of multiplexer.signal.multiplexed) {
        const decoded = decodedOf(signal);
        multiplexer.multiplexed.push({ decoded, ranges });
        this.signals.push(decoded);
      }
    }
    this.byName = groupBy(this.signals, ({ signal }) => signal.name);
  }

  /** Decodes the waiting frames, and passes the readings on. */
  flush(): void {
    const work = this.roots.map((decoded) => ({ decoded, rows: this.rows }));
    this.rows = [];
    for (const { decoded, rows } of work) {
      if (!decoded.isChosen && decoded.multiplexed.length === 0) continue;
      const whole = this.readRaw(decoded, rows);
      if (whole.length === 0) continue;
      if (decoded.multiplexed.length > 0) for (const each of selections(decoded, whole)) work.push(each);
      if (decoded.isChosen) this.passOn(decoded, whole);
    }
  }

  /** Puts the raw values in `values`, and returns the rows that hold one. */
  private readRaw(decoded: DecodedSignal, rows: number[]): number[] {
    const { lengths, data } = this.decoding.batch;
    const { bits } = decoded;
    decoded.expected += rows.length;
    if (!SignalBits.canRead(decoded.signal)) return [];
    let count = 0;
    for (const row of rows)
      if ((lengths[row] as number) >= bits.bytesNeeded) values[count++] = bits.read(data, row * MOST_DATA_BYTES);
    decoded.cutOff += rows.length - count;
    return count === rows.length ? rows : rows.filter((row) => (lengths[row] as number) >= bits.bytesNeeded);
  }

  private passOn(decoded: DecodedSignal, rows: readonly number[]): void {
    const { batch, sink, locationOf } = this.decoding;
    const { factor, offset, minimum, maximum } = decoded.signal;
    // Files round their limits, and give [0|0] for none.
    const margin = maximum > minimum ? Math.abs(factor) / 2 : Number.NaN;
    const [least, most] = [minimum - margin, maximum + margin];
    decoded.channel ??= this.channelOf(decoded.signal);
    const specials = isQuantity(decoded.signal) ? decoded.channel.states : undefined;
    for (let index = 0; index < rows.length; index++) {
      let value = (values[index] as number) * factor + offset;
      if (!Number.isFinite(value)) {
        decoded.notFinite++;
        value = Number.NaN;
      }
      if (value < least || value > most) decoded.outOfRange++;
      if (specials?.has(value)) {
        decoded.special++;
        decoded.specialLabel ??= specials.get(value);
      }
      values[index] = value;
      times[index] = batch.times[rows[index] as number] as number;
    }
    sink.add({
      channel: decoded.channel,
      times: times.subarray(0, rows.length),
      values: values.subarray(0, rows.length),
      locationOf: (index) => locationOf(batch.places[rows[index] as number] as number),
    });
  }

  private channelOf(signal: Signal): LogChannel {
    const { name, unit, comment } = signal;
    const tags = { ...this.tags };
    if (comment) tags.comment = comment;
    if ((this.byName.get(name)?.length ?? 0) > 1) tags.start_bit = String(signal.startBit);
    return { id: this.decoding.newChannelId(), name, unit: unit || null, tags, states: statesOf(signal) };
  }
}

/** The rows that hold each signal of a multiplexer, whose raw values are in `values`. */
function selections(multiplexer: DecodedSignal, rows: readonly number[]): { decoded: DecodedSignal; rows: number[] }[] {
  const all = multiplexer.multiplexed.map(({ decoded, ranges }) => ({ decoded, ranges, rows: [] as number[] }));
  const byValue = new Map<number, typeof all>();
  for (let index = 0; index < rows.length; index++) {
    const value = values[index] as number;
    let selected = byValue.get(value);
    if (!selected) {
      selected = all.filter(({ ranges }) => ranges.some(([least, most]) => value >= least && value <= most));
      byValue.set(value, selected);
    }
    if (selected.length === 0) multiplexer.unselected++;
    for (const each of selected) each.rows.push(rows[index] as number);
  }
  return all.filter((each) => each.rows.length > 0);
}

const isQuantity = ({ factor, unit, labels }: Signal): boolean =>
  (factor !== 1 || !isNoUnit(unit)) && !countsFromZero((raw) => labels?.has(raw) === true);

/** A value table labels raw values, and silver holds scaled ones. */
function statesOf({ labels, bits, isSigned, isFloat, factor, offset }: Signal): Map<number, string> | undefined {
  const size = 2 ** bits;
  // Editors write the same bits as 255 or as -1, whatever the signal's sign.
  const asDecoded = (raw: number): number => {
    if (isFloat) return raw;
    if (isSigned) return raw >= size / 2 && raw < size ? raw - size : raw;
    return raw < 0 && raw >= -size / 2 ? raw + size : raw;
  };
  return labels && new Map([...labels].map(([raw, label]) => [asDecoded(raw) * factor + offset, label]));
}
