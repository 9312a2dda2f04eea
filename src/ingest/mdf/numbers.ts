// Takes one field out of each record of a batch. Each usual type has a loop of its own, which the engine compiles well.
import type { Conversion } from "./conversions.js";
import type { Channel, Field } from "./model.js";
import type { Batch } from "./records.js";

const WORD = 2 ** 32;

/** Fills `values` with raw values. Returns whether a double holds each of them exactly. */
export function readRaw(field: Field, { bytes, starts, first }: Batch, values: Float64Array): boolean {
  const { type, byteOffset, bitOffset, bitCount } = field;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const little = !field.isBigEndian;
  if (type === "virtual") for (let index = 0; index < starts.length; index++) values[index] = first + index;
  else if (type === "float") readFloats(view, starts, byteOffset, bitCount, little, values);
  else if (bitOffset + bitCount <= 32) readSmallIntegers(view, starts, field, values);
  else return readLargeIntegers(view, starts, field, values);
  return true;
}

function readFloats(
  view: DataView,
  starts: Int32Array,
  offset: number,
  bits: number,
  little: boolean,
  values: Float64Array,
): void {
  const { length } = starts;
  if (bits === 64)
    for (let index = 0; index < length; index++)
      values[index] = view.getFloat64((starts[index] as number) + offset, little);
  else if (bits === 32)
    for (let index = 0; index < length; index++)
      values[index] = view.getFloat32((starts[index] as number) + offset, little);
  else
    for (let index = 0; index < length; index++)
      values[index] = halfFloat(view.getUint16((starts[index] as number) + offset, little));
}

function halfFloat(bits: number): number {
  const [exponent, fraction] = [(bits >> 10) & 31, bits & 1023];
  if (exponent === 31) return Number.NaN;
  return (bits >> 15 ? -1 : 1) * (exponent === 0 ? fraction * 2 ** -24 : (1024 + fraction) * 2 ** (exponent - 25));
}

/** In both byte orders, the bytes that the field touches make one number, and the bit offset counts from its low end. */
function readSmallIntegers(view: DataView, starts: Int32Array, field: Field, values: Float64Array): void {
  const { byteOffset, bitOffset, bitCount } = field;
  const [little, isSigned] = [!field.isBigEndian, field.type === "signed"];
  const width = Math.ceil((bitOffset + bitCount) / 8);
  const [up, down] = [32 - bitOffset - bitCount, 32 - bitCount];
  for (let index = 0; index < starts.length; index++) {
    const at = (starts[index] as number) + byteOffset;
    let word: number;
    if (width === 1) word = view.getUint8(at);
    else if (width === 2) word = view.getUint16(at, little);
    else if (width === 4) word = view.getInt32(at, little);
    else if (little) word = view.getUint16(at, true) | (view.getUint8(at + 2) << 16);
    else word = (view.getUint16(at) << 8) | view.getUint8(at + 2);
    values[index] = isSigned ? (word << up) >> down : (word << up) >>> down;
  }
}

function readLargeIntegers(view: DataView, starts: Int32Array, field: Field, values: Float64Array): boolean {
  const { byteOffset, bitOffset, bitCount, isBigEndian } = field;
  const width = Math.ceil((bitOffset + bitCount) / 8);
  const [lowAt, step] = isBigEndian ? [width - 4, -1] : [0, 1];
  const [highAt, highBytes] = [isBigEndian ? width - 5 : 4, Math.min(4, width - 4)];
  const isSigned = field.type === "signed";
  let isExact = true;
  for (let index = 0; index < starts.length; index++) {
    const at = (starts[index] as number) + byteOffset;
    let low = view.getInt32(at + lowAt, !isBigEndian);
    let high = 0;
    for (let byte = 0; byte < highBytes; byte++) high |= view.getUint8(at + highAt + step * byte) << (8 * byte);
    if (bitOffset > 0) {
      const ninth = width === 9 ? view.getUint8(at + highAt + step * 4) : 0;
      low = (low >>> bitOffset) | (high << (32 - bitOffset));
      high = (high >>> bitOffset) | (ninth << (32 - bitOffset));
    }
    if (bitCount <= 32) {
      const spare = 32 - bitCount;
      values[index] = isSigned ? (low << spare) >> spare : (low << spare) >>> spare;
      continue;
    }
    const spare = 64 - bitCount;
    const upper = (isSigned ? (high << spare) >> spare : (high << spare) >>> spare) * WORD;
    const value = upper + (low >>> 0);
    if (value - upper !== low >>> 0) isExact = false;
    values[index] = value;
  }
  return isExact;
}

/** Turns raw values into physical ones. A value for which the conversion has a text becomes what `ofText` makes of that. */
export function convert(
  values: Float64Array,
  { type }: Field,
  conversion: Conversion | undefined,
  ofText: (text: string, raw: number) => number = () => Number.NaN,
): void {
  if (conversion?.line) {
    const { factor, offset } = conversion.line;
    if (factor !== 1 || offset !== 0)
      for (let index = 0; index < values.length; index++) values[index] = (values[index] as number) * factor + offset;
  } else if (conversion?.ofNumber) {
    let [previous, result] = [Number.NaN, Number.NaN];
    for (let index = 0; index < values.length; index++) {
      const raw = values[index] as number;
      if (Number.isNaN(raw)) continue;
      if (raw !== previous) {
        const converted = conversion.ofNumber(raw, type !== "float");
        result = typeof converted === "string" ? ofText(converted, raw) : converted;
        previous = raw;
      }
      values[index] = result;
    }
  }
}

/** Sets the values that their records mark as invalid to NaN, and returns how many these are. */
export function dropInvalid(
  channel: Channel,
  { group, bytes, starts, invalidation }: Batch,
  values: Float64Array,
): number {
  if (channel.isAllInvalid) return values.fill(Number.NaN).length;
  let count = 0;
  for (const bit of channel.invalidationBits) {
    const [byte, mask] = [bit >>> 3, 1 << (bit & 7)];
    for (let index = 0; index < starts.length; index++) {
      const flags = invalidation
        ? invalidation[index * group.invalidationBytes + byte]
        : bytes[(starts[index] as number) + group.dataBytes + byte];
      if (((flags as number) & mask) === 0) continue;
      values[index] = Number.NaN;
      count++;
    }
  }
  return count;
}

/** The numbers of a field that describes others, such as a length. A text that names such a number is ignored. */
export function plainNumbers(channel: Channel, batch: Batch): Float64Array {
  const values = new Float64Array(batch.starts.length);
  readRaw(channel, batch, values);
  convert(values, channel, channel.conversion, (_, raw) => raw);
  return values;
}
