// Thrift's compact protocol, as far as Parquet's page headers and footer need it.

export interface Thrift {
  readonly type: number;
  readonly bytes: readonly number[];
}

export function varint(value: bigint): number[] {
  const bytes: number[] = [];
  let rest = value;
  for (; rest > 127n; rest >>= 7n) bytes.push(Number(rest & 127n) | 128);
  bytes.push(Number(rest));
  return bytes;
}

/** A whole number with its sign in the lowest bit. */
export const zigzag = (value: number): number[] => varint(value < 0 ? -2n * BigInt(value) - 1n : 2n * BigInt(value));

export const i32 = (value: number): Thrift => ({ type: 5, bytes: zigzag(value) });
export const i64 = (value: number): Thrift => ({ type: 6, bytes: zigzag(value) });

export function binary(value: string | Uint8Array): Thrift {
  const bytes = Buffer.from(value);
  return { type: 8, bytes: [...varint(BigInt(bytes.length)), ...bytes] };
}

const STRUCT = 12;

/** Without items, it is a list of structs. */
export function list(items: readonly Thrift[]): Thrift {
  const type = items[0]?.type ?? STRUCT;
  const head = items.length < 15 ? [(items.length << 4) | type] : [0xf0 | type, ...varint(BigInt(items.length))];
  return { type: 9, bytes: head.concat(items.flatMap(({ bytes }) => bytes)) };
}

/** The keys are the fields' numbers, of which neighbours differ by at most 15. */
export function struct(fields: Readonly<Record<number, Thrift | undefined>>): Thrift {
  let bytes: number[] = [];
  let previous = 0;
  for (const [number, field] of Object.entries(fields)) {
    if (!field) continue;
    bytes = bytes.concat(((Number(number) - previous) << 4) | field.type, field.bytes);
    previous = Number(number);
  }
  return { type: STRUCT, bytes: bytes.concat(0) };
}
