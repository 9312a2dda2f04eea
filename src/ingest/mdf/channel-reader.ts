import { countsFromZero, isNoUnit } from "../labels.js";
import type { LogChannel } from "../log-format.js";
import type { ByteValues } from "./byte-values.js";
import { tagValue } from "./comments.js";
import { type Channel, isNumeric } from "./model.js";
import { convert, dropInvalid, readRaw } from "./numbers.js";
import type { Batch } from "./records.js";
import { textIn } from "./texts.js";

export const MOST_LABELS = 10_000;

/** Why the channel cannot be stored, as a plural. Undefined if it can. */
export function whyLeftOut(channel: Channel): string | undefined {
  const { type, conversion } = channel;
  const reason = channel.unreadableAs ?? (type === "bytes" ? "byte arrays" : conversion?.unreadableAs);
  if (reason) return reason;
  return isNumeric(channel) && conversion?.ofText ? "channels with an incomplete conversion" : undefined;
}

/**
 * Whether a channel whose conversion has texts is a list of states. Otherwise it is a quantity, and its texts say why it
 * has no value, as when 65535 means "not available". Such a number must not get into a mean.
 */
function isListOfStates({ conversion, unit }: Channel): boolean {
  if (!conversion?.givesTexts) return false;
  const { givesNumbers, otherwise } = conversion;
  if (givesNumbers === "never") return true;
  const isLabelled = (raw: number): boolean => typeof conversion.ofNumber?.(raw, true) === "string";
  const isShiftedList = otherwise?.factor === 1 && conversion.keys?.includes(1) && countsFromZero(isLabelled);
  return isNoUnit(unit) && (givesNumbers === "unchanged" || isShiftedList === true);
}

/** Gives the values of one channel, and keeps what must be said about them. */
export class ChannelReader {
  readonly stored: LogChannel;
  invalid = 0;
  notFinite = 0;
  lostValues = 0;
  isInexact = false;
  hasTooManyLabels = false;
  /** The first text that took the place of a quantity's value. */
  statusText: string | undefined;
  private readonly states = new Map<number, string>();
  private readonly codes = new Map<string, number>();
  private readonly isListOfStates: boolean;

  constructor(
    readonly channel: Channel,
    id: number,
    private readonly byteValues: ByteValues | undefined,
  ) {
    const { name, unit, tags, conversion, type } = channel;
    this.stored = { id, name, unit: unit || null, tags, states: this.states };
    this.isListOfStates = isNumeric(channel) && isListOfStates(channel);
    if (this.isListOfStates)
      for (const key of conversion?.keys?.slice(0, MOST_LABELS / 2) ?? []) {
        const text = conversion?.ofNumber?.(key, type !== "float");
        if (typeof text === "string") this.labelled(text, key);
      }
  }

  /** Fills `values`, which is as long as the batch. */
  read(batch: Batch, values: Float64Array): void {
    const { channel } = this;
    if (this.byteValues) values.fill(0);
    else if (!readRaw(channel, batch, values)) this.isInexact = true;
    const invalid = dropInvalid(channel, batch, values);
    this.invalid += invalid;
    if (this.byteValues) this.readTexts(this.byteValues.of(batch), values);
    else {
      convert(values, channel, channel.conversion, (text, raw) => {
        if (this.isListOfStates) return this.labelled(text, raw);
        this.statusText ??= text;
        return Number.NaN;
      });
      if (channel.type === "float" || channel.conversion) this.notFinite += dropInfinite(values) - invalid;
    }
  }

  private labelled(text: string, raw: number): number {
    // The values without a text have this offset too.
    const value = raw + (this.channel.conversion?.otherwise?.offset ?? 0);
    if (text.trim() === "" || this.states.has(value)) return value;
    if (this.states.size < MOST_LABELS) this.states.set(value, tagValue(text));
    else this.hasTooManyLabels = true;
    return value;
  }

  private readTexts(bytesAt: (index: number) => Buffer | undefined, values: Float64Array): void {
    const { encoding = "utf-8", conversion } = this.channel;
    let previous: Buffer | undefined;
    let value = Number.NaN;
    for (let index = 0; index < values.length; index++) {
      const bytes = bytesAt(index);
      if (Number.isNaN(values[index])) continue;
      if (!bytes) {
        this.lostValues++;
        value = Number.NaN;
      } else if (!previous?.equals(bytes)) {
        const text = textIn(bytes, encoding);
        const converted = conversion?.ofText?.(text) ?? text;
        value = typeof converted === "string" ? this.codeOf(tagValue(converted)) : converted;
      }
      previous = bytes;
      values[index] = Number.isFinite(value) ? value : Number.NaN;
    }
  }

  /** Texts are numbered from 0, in the order in which they first appear. */
  private codeOf(text: string): number {
    const code = this.codes.get(text) ?? this.codes.size;
    if (code === MOST_LABELS) {
      this.hasTooManyLabels = true;
      return Number.NaN;
    }
    this.codes.set(text, code);
    this.states.set(code, text);
    return code;
  }
}

/** Sets infinite values to NaN, and returns how many values then are NaN. */
function dropInfinite(values: Float64Array): number {
  let count = 0;
  for (let index = 0; index < values.length; index++) {
    if (Number.isFinite(values[index])) continue;
    values[index] = Number.NaN;
    count++;
  }
  return count;
}
