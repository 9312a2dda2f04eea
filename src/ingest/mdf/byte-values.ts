// The bytes of a text or of a frame's payload, which lie in the record itself, or elsewhere at an offset that it holds.
import { at } from "../../base/support/collections.js";
import { DataStream } from "./data-stream.js";
import type { MdfFile } from "./file.js";
import { type Channel, type DataGroup, isNumeric } from "./model.js";
import { plainNumbers, readRaw } from "./numbers.js";
import { type Batch, UnsortedRecords } from "./records.js";

/** Only the beginning of a longer value is read. */
const LONGEST_VALUE = 4096;
const WINDOW_BYTES = 2 ** 16;

/** Each value is stored behind its length, which has four bytes. Undefined if the file has none at that offset. */
type ValueAt = (offset: number) => { bytes: Buffer; length: number } | undefined;

function inBlocks(stream: DataStream): ValueAt {
  let [window, windowStart]: [Buffer, number] = [Buffer.alloc(0), 0];
  return (offset) => {
    if (!(offset + 4 <= stream.length)) return undefined;
    const needed = Math.min(offset + 4 + LONGEST_VALUE, stream.length);
    if (offset < windowStart || needed > windowStart + window.length)
      [window, windowStart] = [stream.read(offset, WINDOW_BYTES), offset];
    const start = offset - windowStart + 4;
    const length = window.readUInt32LE(start - 4);
    if (offset + 4 + length > stream.length) return undefined;
    return { bytes: window.subarray(start, start + Math.min(length, LONGEST_VALUE)), length };
  };
}

/** The values are records among the others, and may come before or after the record that needs them. */
function inRecords(records: UnsortedRecords, recordId: number): ValueAt {
  /** For each chunk that has been scanned, and the next: where it begins, and the offset of its first value. */
  const chunks = [{ position: 0, offset: 0 }];
  let current = -1;
  let places = new Map<number, number>();
  const load = (index: number): boolean => {
    let { position, offset } = at(chunks, index);
    // Values that were handed out must outlive this chunk.
    records.bytes = Buffer.alloc(0);
    [current, places] = [index, new Map()];
    const end = records.scan(position, (group, start, stop) => {
      if (group.recordId !== recordId || !group.holdsVariableData) return;
      places.set(offset, start);
      offset += 4 + stop - start;
    });
    if (end > position) chunks[index + 1] = { position: end, offset };
    return end > position;
  };
  return (offset) => {
    if (!places.has(offset)) {
      const index = chunks.findLastIndex((chunk) => chunk.offset <= offset);
      if (index !== current) load(index);
      while (offset >= (chunks[current + 1]?.offset ?? Number.POSITIVE_INFINITY) && load(current + 1));
    }
    const start = places.get(offset);
    if (start === undefined) return undefined;
    const length = records.bytes.readUInt32LE(start - 4);
    return { bytes: records.bytes.subarray(start, start + Math.min(length, LONGEST_VALUE)), length };
  };
}

export class ByteValues {
  private readonly valueAt: ValueAt | undefined;
  private nextOffset = 0;

  /** If the file `hasWrongOffsets`, the values are taken one after another. */
  constructor(
    file: MdfFile,
    dataGroup: DataGroup,
    private readonly channel: Channel,
    private readonly hasWrongOffsets: boolean,
  ) {
    const { variableData } = channel;
    if (typeof variableData !== "number") this.valueAt = variableData && inBlocks(new DataStream(file, variableData));
    else if (dataGroup.idBytes === 0) this.valueAt = () => undefined;
    else this.valueAt = inRecords(new UnsortedRecords(file, dataGroup, WINDOW_BYTES), variableData);
  }

  /** Gives a function to be called for each record of the batch, in order. It gives undefined for a value that is lost. */
  of(batch: Batch): (index: number) => Buffer | undefined {
    const { channel, valueAt } = this;
    if (valueAt) {
      const offsets = new Float64Array(batch.starts.length);
      readRaw({ ...channel, type: "unsigned" }, batch, offsets);
      return (index) => {
        const value = valueAt(this.hasWrongOffsets ? this.nextOffset : (offsets[index] as number));
        if (value) this.nextOffset += 4 + value.length;
        return value?.bytes;
      };
    }
    const { sizeChannel } = channel;
    const sizes =
      sizeChannel && isNumeric(sizeChannel) && !sizeChannel.unreadableAs ? plainNumbers(sizeChannel, batch) : undefined;
    const most = Math.min(channel.bitCount >>> 3, LONGEST_VALUE);
    return (index) => {
      const start = (batch.starts[index] as number) + channel.byteOffset;
      return batch.bytes.subarray(start, start + Math.max(0, Math.min(most, sizes?.[index] ?? most) || 0));
    };
  }
}
