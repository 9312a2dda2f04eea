import { present } from "../../base/support/collections.js";
import type { Frame } from "../can/frame.js";
import { merged } from "./bus-events.js";
import { GroupReader, type Reading } from "./group-reader.js";
import type { DataGroup, Group } from "./model.js";
import { SortedRecords, UnsortedRecords } from "./records.js";

/** Records that hold nothing cost no space, so a damaged count could keep mda busy for ever. */
const MOST_EMPTY_RECORDS = 10_000_000;

/** Reads the records of one data group, and judges whether they are complete. */
export class DataGroupReader {
  readonly groups: readonly GroupReader[];
  readonly length: number;
  /** How many bytes have been read. */
  position = 0;
  /** How many bytes at the end are no whole records. */
  unreadBytes = 0;

  constructor(
    private readonly reading: Reading,
    private readonly dataGroup: DataGroup,
  ) {
    const { groups, idBytes, data } = dataGroup;
    this.length = data.reduce((sum, { length }) => sum + length, 0);
    if (idBytes === 0 && groups.length > 1 && this.length > 0)
      reading.file.damaged("it mixes the records of several groups, and gives them no ids");
    this.groups = groups
      .filter((group) => !group.holdsVariableData)
      .map((group) => new GroupReader(reading, dataGroup, group));
  }

  /** Each step gives a batch's readings to the sink, and yields its frames, which last until the next step. */
  *steps(batchBytes: number): Generator<Iterable<Frame>> {
    const [only] = this.groups;
    if (only) yield* this.dataGroup.idBytes === 0 ? this.sorted(only, batchBytes) : this.unsorted(batchBytes);
    this.position = this.length;
    for (const reader of this.groups) reader.isIncomplete = reader.records < (reader.group.statedRecords ?? 0);
  }

  private *sorted(reader: GroupReader, batchBytes: number): Generator<Iterable<Frame>> {
    const { file } = this.reading;
    const { group } = reader;
    const records = new SortedRecords(file, this.dataGroup, group);
    const master = group.timedBy && new SortedRecords(file, group.timedBy, present(group.timedBy.groups[0]));
    const count = Math.min(this.countOf(records, reader), master?.count ?? Number.POSITIVE_INFINITY);
    if (records.size === 0 && (master?.size ?? 0) === 0 && count > MOST_EMPTY_RECORDS) {
      if (reader.isWanted) file.damaged(`${group.name} counts ${count} records that hold nothing`);
      reader.records = count;
      return;
    }
    const step = Math.min(records.fitting(batchBytes), master?.fitting(batchBytes) ?? count);
    for (let first = 0; first < count; first += step) {
      const length = Math.min(step, count - first);
      this.position = (first + length) * records.size;
      yield reader.add(records.read(first, length), master?.read(first, length)) ?? [];
    }
  }

  private countOf(records: SortedRecords, reader: GroupReader): number {
    const stated = reader.group.statedRecords;
    if (stated === undefined) {
      const count =
        reader.clock?.master.type === "virtual" || reader.group.timedBy ? records.count : records.countWritten();
      if (count === records.count) this.unreadBytes = records.spareBytes;
      return count;
    }
    // Up to seven bytes may be padding.
    if ((records.count - stated) * records.size >= 8) reader.uncounted = records.count - stated;
    // A logger that dies without marking its file as unfinalised leaves the count at 0.
    return stated === 0 && reader.uncounted > 0 ? records.countWritten() : Math.min(stated, records.count);
  }

  private *unsorted(batchBytes: number): Generator<Iterable<Frame>> {
    const { file, identification } = this.reading;
    const records = new UnsortedRecords(file, this.dataGroup, batchBytes);
    const readers = new Map<Group, GroupReader>(this.groups.map((reader) => [reader.group, reader]));
    for (const { batches, position } of records.batches()) {
      this.position = position;
      const streams = batches.map((batch) => present(readers.get(batch.group)).add(batch));
      yield merged(streams.filter((frames) => frames !== undefined));
    }
    const lacksRecords = this.groups.some(({ records, group }) => records < (group.statedRecords ?? 0));
    if (records.unknownId !== undefined && lacksRecords)
      file.damaged(`a record has the id ${records.unknownId}, which no group has`);
    const left = this.length - this.position;
    if (identification.isUnfinalised ? !records.isBlankFrom(this.position) : left >= 8) this.unreadBytes = left;
  }
}
