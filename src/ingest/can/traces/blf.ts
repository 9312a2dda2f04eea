import { constants, inflateSync } from "node:zlib";
import { diagnostic, fail } from "../../../base/diagnostics/diagnostic.js";
import { bytesOf } from "../../../base/support/file-bytes.js";
import { plural } from "../../../base/support/text.js";
import { parseStamp } from "../../delimited/dates.js";
import type { ReadingOptions } from "../../options.js";
import { emptyFrame, type FrameSink, LARGEST_ID, MOST_DATA_BYTES } from "../frame.js";
import { MOST_OBJECT_BYTES, ObjectSeries } from "./blf-objects.js";
import { TraceClock, utcOf } from "./clock.js";
import type { TraceFormat, TraceSummary } from "./trace.js";

const FILE_HEADER = { size: 4, application: 8, fileSize: 16, start: 40, leastBytes: 72 };
const OBJECT = { headerSize: 4, type: 12, timeUnit: 16, time: 24, leastHeaderBytes: 32 };
const CONTAINER = { type: 10, method: 16, inflatedSize: 24, data: 32 };
const METHODS = { stored: 0, deflated: 2 };
const TEN_MICROSECONDS = 1;
const TYPES = { can: 1, can2: 86, fd: 100, fd64: 101 };
/** By the type of a frame's object, where its data start after the header. */
const DATA_OFFSETS = new Map([
  [TYPES.can, 8],
  [TYPES.can2, 8],
  [TYPES.fd, 20],
  [TYPES.fd64, 40],
]);
/** Offsets after the header. A frame's object starts with its bus, and the type `fd64` has a layout of its own. */
const FRAME = { flags: 2, code: 3, id: 4, fdLength: 14, remoteFlag: 0x80 };
const FD64 = { length: 2, flags: 12, direction: 34, dataEnd: 35, remoteFlag: 0x10 };
const TRANSMIT_REQUEST = 2;

const OTHER_TYPES: Readonly<Record<string, readonly number[]>> = {
  "error frame": [2, 73, 104],
  "overload frame": [3],
  "bus status event": [4, 31, 44, 74],
  "environment variable event": [6, 7, 8, 9],
  "system variable event": [72],
  "LIN frame": [11, 57],
  "FlexRay frame": [29, 41, 50, 66],
  "Ethernet frame": [71, 120, 121],
  "GPS event": [46],
  "text or marker event": [5, 65, 92, 96],
  "restore point": [115],
  "data loss event": [91, 125, 126],
};
const KINDS = new Map(Object.entries(OTHER_TYPES).flatMap(([kind, types]) => types.map((type) => [type, kind])));

/** No header is 64 kB long, which tells the signature from a text that starts with `LOGGER`. */
export const isBlf = (firstBytes: Buffer): boolean => /^LOGG..\0\0/s.test(firstBytes.toString("latin1", 0, 8));

/** Vector's binary logging format. */
export const BLF: TraceFormat = {
  placeName: "frame",
  async readFrames(path, options, sink, onRead) {
    const reader = new BlfReader(path, options, sink);
    for await (const piece of bytesOf(path)) onRead(reader.add(piece));
    return reader.finish();
  },
};

class BlfReader {
  private readonly clock: TraceClock;
  private readonly frame = emptyFrame();
  private readonly refuse = (reason: string): never =>
    fail("brokenTrace", `${this.path} is damaged after ${plural(this.frame.place, "frame")}: ${reason}.`);
  private readonly inFile = new ObjectSeries((bytes, start, size) => {
    if (bytes.readUInt32LE(start + OBJECT.type) !== CONTAINER.type) this.readObject(bytes, start, size);
    else this.readContainer(bytes.subarray(start, start + size));
  }, this.refuse);
  private readonly inContainers = new ObjectSeries(
    (bytes, start, size) => this.readObject(bytes, start, size),
    this.refuse,
  );
  private bytesRead = 0;
  private statedSize = 0;
  private readonly tags: Record<string, string> = {};

  constructor(
    private readonly path: string,
    private readonly options: ReadingOptions,
    private readonly sink: FrameSink,
  ) {
    this.clock = new TraceClock(path, options);
  }

  /** Returns how many of the file's bytes are done. */
  add(piece: Buffer): number {
    this.inFile.add(this.bytesRead === 0 ? piece.subarray(this.readHeader(piece)) : piece);
    this.bytesRead += piece.length;
    return this.bytesRead;
  }

  /** Returns the header's size. */
  private readHeader(bytes: Buffer): number {
    const size = bytes.length < FILE_HEADER.leastBytes ? 0 : bytes.readUInt32LE(FILE_HEADER.size);
    if (size < FILE_HEADER.leastBytes || size > bytes.length) this.refuse("its header is not whole");
    this.statedSize = Number(bytes.readBigUInt64LE(FILE_HEADER.fileSize));
    const [application, ...version] = bytes.subarray(FILE_HEADER.application, FILE_HEADER.application + 4);
    if (application)
      Object.assign(this.tags, { application_id: String(application), application_version: version.join(".") });
    const part = (index: number, digits: number): string =>
      String(bytes.readUInt16LE(FILE_HEADER.start + 2 * index)).padStart(digits, "0");
    // The third part is the day of the week.
    const start = `${part(0, 4)}-${part(1, 2)}-${part(3, 2)} ${part(4, 2)}:${part(5, 2)}:${part(6, 2)}.${part(7, 3)}`;
    this.clock.startAt(utcOf(parseStamp(start), this.options));
    return size;
  }

  private readContainer(object: Buffer): void {
    if (object.length < CONTAINER.data) this.refuse("a container is too short for its header");
    const [method, data] = [object.readUInt16LE(CONTAINER.method), object.subarray(CONTAINER.data)];
    if (method !== METHODS.stored && method !== METHODS.deflated)
      this.refuse(`a container is compressed by the unknown method ${method}`);
    this.inContainers.add(
      method === METHODS.stored ? data : this.inflated(data, object.readUInt32LE(CONTAINER.inflatedSize)),
    );
  }

  private inflated(data: Buffer, size: number): Buffer {
    if (size > MOST_OBJECT_BYTES) this.refuse(`a container claims to hold ${size} bytes`);
    try {
      // This kind of flush also gives the start of a container that is cut off.
      return inflateSync(data, { maxOutputLength: Math.max(1, size), finishFlush: constants.Z_SYNC_FLUSH });
    } catch (error) {
      const isLarge = error instanceof RangeError;
      return this.refuse(isLarge ? "a container inflates beyond its stated size" : "a container cannot be inflated");
    }
  }

  private readObject(bytes: Buffer, start: number, size: number): void {
    const type = bytes.readUInt32LE(start + OBJECT.type);
    const dataOffset = DATA_OFFSETS.get(type);
    const other =
      dataOffset === undefined
        ? (KINDS.get(type) ?? `type ${type} object`)
        : this.readFrame(bytes, start, size, type, dataOffset);
    if (other) this.sink.skip(other);
  }

  /** If it is no data frame, returns what it is. */
  private readFrame(bytes: Buffer, start: number, size: number, type: number, dataOffset: number): string | undefined {
    const headerSize = bytes.readUInt16LE(start + OBJECT.headerSize);
    if (headerSize < OBJECT.leastHeaderBytes || headerSize + dataOffset > size)
      this.refuse("a frame's object is too short");
    const body = start + headerSize;
    const byte = (offset: number): number => bytes[body + offset] as number;
    const isFd64 = type === TYPES.fd64;
    if (isFd64 ? byte(FD64.flags) & FD64.remoteFlag : byte(FRAME.flags) & FRAME.remoteFlag) return "remote frame";
    if (isFd64 && byte(FD64.direction) === TRANSMIT_REQUEST) return "transmit request";

    const { frame } = this;
    const id = bytes.readUInt32LE(body + FRAME.id);
    const ticks = bytes.readUInt32LE(start + OBJECT.time) + bytes.readUInt32LE(start + OBJECT.time + 4) * 2 ** 32;
    const isCoarse = bytes.readUInt32LE(start + OBJECT.timeUnit) === TEN_MICROSECONDS;
    frame.time = this.clock.at(isCoarse ? ticks * 10 : Math.round(ticks / 1000));
    frame.place++;
    frame.bus = isFd64 ? byte(0) : bytes.readUInt16LE(body);
    frame.id = id & LARGEST_ID;
    frame.isExtended = id >= 2 ** 31;
    frame.length = Math.min(
      MOST_DATA_BYTES,
      isFd64 ? byte(FD64.length) : type === TYPES.fd ? byte(FRAME.fdLength) : Math.min(8, byte(FRAME.code)),
    );
    // More about the frame may follow its data. Where these are fewer than stated, Vector's tools add zeros.
    const stored = Math.min(size, (isFd64 && byte(FD64.dataEnd)) || size) - headerSize - dataOffset;
    if (!isFd64 && stored < frame.length) this.refuse("a frame's object is too short");
    for (let index = 0; index < frame.length; index++)
      frame.bytes[index] = index < stored ? byte(dataOffset + index) : 0;
    this.sink.add(frame);
    return undefined;
  }

  finish(): TraceSummary {
    const { path, clock, tags } = this;
    const last = this.inFile.unfinished;
    if (last.length > CONTAINER.data && last.readUInt32LE(OBJECT.type) === CONTAINER.type) this.readContainer(last);
    const isCut = last.length > 0 || this.inContainers.unfinished.length > 0 || this.statedSize > this.bytesRead;
    const warnings = [...clock.warnings];
    if (isCut)
      warnings.push(diagnostic("skippedRows", `${path} is cut off. Its frames are read as far as they are whole.`));
    return { start: clock.start, tags, notes: ["A Vector BLF trace"], warnings };
  }
}
