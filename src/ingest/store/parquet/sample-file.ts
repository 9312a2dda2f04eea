// Writes a recording's samples as Parquet. The numbers of fields and constants are those of the format's parquet.thrift.
import { at, indexes } from "../../../base/support/collections.js";
import { VERSION } from "../../../base/version.js";
import type { WorkFile } from "../../work-file.js";
import { type Block, ChannelBatch } from "../channel-batch.js";
import { deltaEncoded } from "./deltas.js";
import { dictionaryOf } from "./dictionary.js";
import { binary, i32, i64, list, struct, type Thrift, varint } from "./thrift.js";

const MAGIC = Buffer.from("PAR1");
const ENCODING = { plain: 0, rle: 3, deltas: 5, dictionary: 8 };
const PAGE = { data: 0, dictionary: 2 };
const REQUIRED = 0;

/** The types are those that DuckDB gave the files of the first release, so that old and new files make one table. */
const COLUMNS = [
  { name: "container_id", type: 6, convertedType: 0 },
  { name: "channel_id", type: 1, convertedType: 17 },
  { name: "tstart", type: 2, convertedType: 18 },
  { name: "tend", type: 2, convertedType: 18 },
  { name: "value", type: 5, convertedType: undefined },
];

/** One column of one row group. */
interface Encoded {
  readonly encoding: number;
  readonly data: Uint8Array;
  readonly dictionary?: { readonly length: number; readonly bytes: Uint8Array };
  readonly bounds?: readonly [least: Uint8Array, most: Uint8Array];
}

function int32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeInt32LE(value);
  return bytes;
}

const repeated = (length: number): number[] => varint(BigInt(2 * length));

/** The first entry of the dictionary as often as the first length says, and so on. The entries are in ascending order. */
function runsOf(entries: readonly Uint8Array[], lengths: readonly number[], prefix: Uint8Array[] = []): Encoded {
  const width = Math.max(1, 32 - Math.clz32(entries.length - 1));
  const runs = lengths.flatMap((length, index) => [...repeated(length), ...int32(index).subarray(0, (width + 7) >> 3)]);
  return {
    encoding: ENCODING.dictionary,
    data: Buffer.from([width].concat(runs)),
    dictionary: { length: entries.length, bytes: Buffer.concat(entries.flatMap((entry) => [...prefix, entry])) },
    bounds: [at(entries, 0), at(entries, -1)],
  };
}

const bytesIn = ({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array =>
  new Uint8Array(buffer, byteOffset, byteLength);

function valuesOf(values: Float64Array): Encoded {
  const found = dictionaryOf(values);
  if (!found) return { encoding: ENCODING.plain, data: bytesIn(values) };
  const length = found.entries.length / 8;
  const places = length <= 256 ? new Uint8Array(found.places) : found.places;
  // The places are packed in groups of eight, of which the last is filled up.
  const groups = Math.ceil(places.length / 8);
  const width = 8 * places.BYTES_PER_ELEMENT;
  const head = Buffer.from([width, ...varint(BigInt(2 * groups + 1))]);
  const data = Buffer.concat([head, bytesIn(places)], head.length + groups * width);
  return { encoding: ENCODING.dictionary, data, dictionary: { length, bytes: found.entries } };
}

/** The rows that are added are a channel's id, and a sample's start, end and value. */
export class SampleFile {
  readonly rows = new ChannelBatch((block) => this.writeRowGroup(block));
  private rowGroups: Thrift[] = [];
  private rowCount = 0;

  constructor(
    private readonly file: WorkFile,
    private readonly containerId: string,
  ) {
    file.append(MAGIC);
  }

  clear(): void {
    this.rows.clear();
    [this.rowGroups, this.rowCount] = [[], 0];
    this.file.clear();
    this.file.append(MAGIC);
  }

  finish(): void {
    this.rows.flush();
    const columns = COLUMNS.map(({ name, type, convertedType }) =>
      struct({
        1: i32(type),
        3: i32(REQUIRED),
        4: binary(name),
        6: convertedType === undefined ? undefined : i32(convertedType),
      }),
    );
    const { bytes } = struct({
      1: i32(1),
      2: list([struct({ 4: binary("samples"), 5: i32(COLUMNS.length) }), ...columns]),
      3: i64(this.rowCount),
      4: list(this.rowGroups),
      6: binary(`mda version ${VERSION} (build 0)`),
      // Readers trust the bounds only if the file says that its values are ordered as their types define.
      7: list(COLUMNS.map(() => struct({ 1: struct({}) }))),
    });
    this.file.append(Buffer.concat([Buffer.from(bytes), int32(bytes.length), MAGIC]));
  }

  private writeRowGroup({ runs, columns }: Block): void {
    const values = at(columns, 2);
    const [count, start, id] = [values.length, this.file.size, Buffer.from(this.containerId)];
    const encoded: Encoded[] = [
      runsOf([id], [count], [int32(id.length)]),
      runsOf(
        runs.map(({ channel }) => int32(channel)),
        runs.map(({ length }) => length),
      ),
      ...indexes(2).map((index) => ({ encoding: ENCODING.deltas, data: deltaEncoded(at(columns, index)) })),
      valuesOf(values),
    ];
    const chunks = encoded.map((each, index) => this.writeColumn(at(COLUMNS, index), each, count));
    this.rowGroups.push(struct({ 1: list(chunks), 2: i64(this.file.size - start), 3: i64(count) }));
    this.rowCount += count;
  }

  /** Returns what the footer says of it. */
  private writeColumn({ name, type }: (typeof COLUMNS)[number], encoded: Encoded, count: number): Thrift {
    const { encoding, data, dictionary, bounds } = encoded;
    const start = this.file.size;
    if (dictionary) {
      const header = struct({ 1: i32(dictionary.length), 2: i32(ENCODING.plain) });
      this.writePage(PAGE.dictionary, { 7: header }, dictionary.bytes);
    }
    const dataStart = this.file.size;
    const header = struct({ 1: i32(count), 2: i32(encoding), 3: i32(ENCODING.rle), 4: i32(ENCODING.rle) });
    this.writePage(PAGE.data, { 5: header }, data);
    const size = i64(this.file.size - start);
    const metadata = struct({
      1: i32(type),
      2: list([ENCODING.rle, ...(dictionary ? [ENCODING.plain] : []), encoding].map(i32)),
      3: list([binary(name)]),
      4: i32(0),
      5: i64(count),
      6: size,
      7: size,
      9: i64(dataStart),
      11: dictionary && i64(start),
      12: struct({ 3: i64(0), 5: bounds && binary(bounds[1]), 6: bounds && binary(bounds[0]) }),
    });
    return struct({ 2: i64(0), 3: metadata });
  }

  private writePage(type: number, fields: Record<number, Thrift>, data: Uint8Array): void {
    const size = i32(data.length);
    this.file.append(Buffer.from(struct({ 1: i32(type), 2: size, 3: size, ...fields }).bytes));
    this.file.append(data);
  }
}
