import { type Frame, MOST_DATA_BYTES } from "./frame.js";

/** A signal is read as five bytes, which may reach past the last frame's end. */
const SPARE_BYTES = 8;

/** Frames that wait to be decoded, so that each signal can be decoded in one loop. Each frame is a row. */
export class FrameBatch {
  static readonly ROWS = 2 ** 14;

  count = 0;
  readonly times = new Float64Array(FrameBatch.ROWS);
  readonly places = new Float64Array(FrameBatch.ROWS);
  readonly lengths = new Uint8Array(FrameBatch.ROWS);
  private readonly bytes = new Uint8Array(FrameBatch.ROWS * MOST_DATA_BYTES + SPARE_BYTES);
  /** A row's data start at `row * MOST_DATA_BYTES`. */
  readonly data = new DataView(this.bytes.buffer);

  /** Returns the frame's row. */
  add({ time, place, bytes, offset, length }: Readonly<Frame>): number {
    const row = this.count++;
    const kept = Math.min(length, MOST_DATA_BYTES, bytes.length - offset);
    this.times[row] = time;
    this.places[row] = place;
    this.lengths[row] = Math.max(0, kept);
    const start = row * MOST_DATA_BYTES;
    for (let index = 0; index < kept; index++) this.bytes[start + index] = bytes[offset + index] as number;
    return row;
  }
}
