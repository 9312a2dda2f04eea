// Cuts a data group's bytes into records, a batch at a time.
import { remember } from "../../base/support/collections.js";
import { DataStream } from "./data-stream.js";
import { type MdfFile, uint64At } from "./file.js";
import type { DataGroup, Group } from "./model.js";

const LARGEST_RECORD = 2 ** 26;
const MOST_IN_BATCH = 2 ** 16;

/** Some consecutive records of one group. The next batch reuses the memory. */
export interface Batch {
  readonly group: Group;
  /** How many of the group's records come before. */
  readonly first: number;
  readonly bytes: Buffer;
  /** Where in `bytes` each record begins. */
  readonly starts: Int32Array;
  /** Set if the invalidation bytes are stored apart, and so do not follow each record's values. */
  readonly invalidation?: Buffer;
}

function checkSize(file: MdfFile, bytes: number): void {
  if (bytes > LARGEST_RECORD) file.unsupported("a record of more than 64 MiB", "Save it without that channel.");
}

/** The records of a data group that has only one group, so that any of them can be found by its number. */
export class SortedRecords {
  /** How many whole records the file holds, and how many bytes follow them. */
  readonly count: number;
  readonly spareBytes: number;
  readonly size: number;
  private readonly stream: DataStream;
  private readonly invalidation: DataStream | undefined;
  private bytes = Buffer.alloc(0);
  private starts = new Int32Array(0);

  constructor(
    file: MdfFile,
    { data, invalidation }: DataGroup,
    private readonly group: Group,
  ) {
    this.stream = new DataStream(file, data);
    this.invalidation = invalidation && new DataStream(file, invalidation);
    this.size = group.dataBytes + (invalidation ? 0 : group.invalidationBytes);
    const whole = this.size === 0 ? (group.statedRecords ?? 0) : Math.floor(this.stream.length / this.size);
    this.count = Math.min(
      whole,
      this.invalidation ? Math.floor(this.invalidation.length / group.invalidationBytes) : whole,
    );
    this.spareBytes = this.stream.length - this.count * this.size;
    if (this.count > 0) checkSize(file, group.dataBytes + group.invalidationBytes);
  }

  /** How many records fit into a batch of this size. */
  fitting(batchBytes: number): number {
    const size = this.group.dataBytes + this.group.invalidationBytes;
    return Math.max(1, Math.min(MOST_IN_BATCH, Math.floor(batchBytes / size)));
  }

  read(first: number, count: number): Batch {
    const { group, size } = this;
    if (count > this.starts.length) {
      this.bytes = Buffer.allocUnsafe(count * size);
      this.starts = new Int32Array(count).map((_, index) => index * size);
    }
    const bytes = this.stream.readInto(this.bytes.subarray(0, count * size), first * size);
    const invalidation = this.invalidation?.read(first * group.invalidationBytes, count * group.invalidationBytes);
    return { group, first, bytes, starts: this.starts.subarray(0, count), invalidation };
  }

  /** How many records there are without those at the end that hold only zeros. */
  countWritten(): number {
    const step = this.fitting(2 ** 20);
    for (let end = this.size === 0 ? 0 : this.count; end > 0; end -= step) {
      const first = Math.max(0, end - step);
      const last = this.read(first, end - first).bytes.findLastIndex((byte) => byte !== 0);
      if (last >= 0) return first + Math.floor(last / this.size) + 1;
    }
    return 0;
  }
}

/** Finds the records of a data group in which each has its group's id before it. */
export class UnsortedRecords {
  readonly length: number;
  /** The chunk that was scanned last. */
  bytes = Buffer.alloc(0);
  /** Set once a record has an id that no group has. Nothing after it can be read. */
  unknownId: number | undefined;
  private readonly stream: DataStream;
  private readonly groups: Map<number, Group>;

  constructor(
    private readonly file: MdfFile,
    private readonly dataGroup: DataGroup,
    private readonly chunkBytes: number,
  ) {
    this.stream = new DataStream(file, dataGroup.data);
    this.length = this.stream.length;
    this.groups = new Map(dataGroup.groups.map((group) => [group.recordId, group]));
    if (this.groups.size < dataGroup.groups.length) file.damaged("two of its groups have the same record id");
  }

  /** Visits the whole records in a chunk from `position`. Returns where they end, which is `position` if there is none. */
  scan(position: number, visit: (group: Group, start: number, end: number) => void, least = 0): number {
    const { idBytes, trailingBytes } = this.dataGroup;
    const wanted = Math.min(Math.max(this.chunkBytes, least), this.length - position);
    if (this.bytes.length < wanted) this.bytes = Buffer.allocUnsafe(wanted);
    const bytes = this.stream.readInto(this.bytes.subarray(0, wanted), position);
    let next = 0;
    while (next + idBytes <= wanted) {
      const id =
        idBytes === 1
          ? (bytes[next] as number)
          : idBytes === 8
            ? uint64At(bytes, next)
            : bytes.readUIntLE(next, idBytes);
      const group = this.groups.get(id);
      if (!group) {
        this.unknownId = id;
        break;
      }
      const start = next + idBytes + (group.holdsVariableData ? 4 : 0);
      if (start > wanted) break;
      const end =
        start + (group.holdsVariableData ? bytes.readUInt32LE(start - 4) : group.dataBytes + group.invalidationBytes);
      if (end + trailingBytes > wanted) {
        if (next > 0 || position + end + trailingBytes > this.length) break;
        checkSize(this.file, end);
        return this.scan(position, visit, end + trailingBytes);
      }
      visit(group, start, end);
      next = end + trailingBytes;
    }
    return position + next;
  }

  /** Whether only zeros follow, as in space that a logger has reserved and not used. */
  isBlankFrom(position: number): boolean {
    const zeros = Buffer.alloc(2 ** 16);
    for (let from = position; from < this.length; from += zeros.length) {
      const bytes = this.stream.read(from, zeros.length);
      if (!bytes.equals(zeros.subarray(0, bytes.length))) return false;
    }
    return true;
  }

  /** For each chunk, a batch for each group that has records in it, and where the chunk ends. */
  *batches(): Generator<{ batches: Batch[]; position: number }> {
    const counts = new Map<Group, number>();
    for (let position = 0; ; ) {
      const found = new Map<Group, number[]>();
      const end = this.scan(position, (group, start) => {
        if (!group.holdsVariableData) remember(found, group, () => []).push(start);
      });
      if (end === position) return;
      position = end;
      const batches = [...found].map(([group, starts]) => {
        const first = counts.get(group) ?? 0;
        counts.set(group, first + starts.length);
        return { group, first, bytes: this.bytes, starts: Int32Array.from(starts) };
      });
      yield { batches, position };
    }
  }
}
