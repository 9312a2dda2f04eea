// What an MDF file says about its records, in terms that all versions share. v3/ and v4/ fill it in.
import type { Conversion } from "./conversions.js";
import type { Piece } from "./data-stream.js";

export type Tags = Readonly<Record<string, string>>;

export interface Measurement {
  /** In microseconds since 1970, or undefined if the header holds no date. */
  readonly start: number | undefined;
  /** Whether `start` is what a clock showed in a zone that the file does not state. */
  readonly isLocalTime: boolean;
  readonly tags: Tags;
  readonly dataGroups: readonly DataGroup[];
}

/** A stream of records. It is *unsorted* if the records of several groups are mixed, each behind its group's id. */
export interface DataGroup {
  readonly idBytes: number;
  /** MDF 3 may repeat the id after the record. */
  readonly trailingBytes: number;
  readonly groups: readonly Group[];
  readonly data: readonly Piece[];
  /** Set in the column storage of MDF 4.2, which keeps the invalidation bytes apart from the values. */
  readonly invalidation?: readonly Piece[];
}

/** The channels that share one kind of record. */
export interface Group {
  readonly name: string;
  readonly recordId: number;
  /** Undefined if the file is unfinalised, since its counts are then wrong. */
  readonly statedRecords: number | undefined;
  readonly dataBytes: number;
  readonly invalidationBytes: number;
  /** Its records are the values of another group's channel, each behind its length. */
  readonly holdsVariableData: boolean;
  readonly isBusEvent: boolean;
  /** The number of the bus, for frames that do not state it themselves. */
  readonly bus?: number;
  /** The members of a structure follow it. */
  readonly channels: readonly Channel[];
  /** In column storage, the sorted data group whose master gives this group's times. */
  timedBy?: DataGroup;
}

/** Where a value lies in a record, and how it is encoded. */
export interface Field {
  /** The value of a `virtual` field is the number of its record. */
  readonly type: "unsigned" | "signed" | "float" | "virtual" | "text" | "bytes" | "structure";
  readonly byteOffset: number;
  readonly bitOffset: number;
  readonly bitCount: number;
  readonly isBigEndian: boolean;
}

export interface Channel extends Field {
  readonly name: string;
  readonly unit: string;
  readonly tags: Tags;
  /** Set for the channel against which the group's others are measured. */
  readonly masterOf?: "time" | "angle" | "distance" | "index";
  readonly conversion?: Conversion;
  /** Of a text, as `TextDecoder` names it. */
  readonly encoding?: string;
  /** The positions, among the record's invalidation bits, of those that mark a value as invalid. */
  readonly invalidationBits: readonly number[];
  readonly isAllInvalid?: boolean;
  readonly structure?: Channel;
  /** The field then holds an offset into these bytes, or into the values of the group with this record id. */
  readonly variableData?: readonly Piece[] | number;
  /** The channel that says how many of the field's bytes are used. */
  sizeChannel?: Channel;
  /** Set if mda cannot read the channel: a plural such as "arrays". */
  readonly unreadableAs?: string;
}

export const isNumeric = ({ type }: Field): boolean =>
  type === "unsigned" || type === "signed" || type === "float" || type === "virtual";

export const masterOf = ({ channels }: Group): Channel | undefined => channels.find((channel) => channel.masterOf);

/** Why mda cannot read a field of a record with this many bytes, as a plural. Undefined if it can. */
export function flawOf({ type, byteOffset, bitOffset, bitCount }: Field, dataBytes: number): string | undefined {
  if (type === "virtual" || type === "structure") return undefined;
  if (byteOffset * 8 + bitOffset + bitCount > dataBytes * 8) return "channels that lie outside their record";
  if (type === "text" || type === "bytes") return undefined;
  const isUsual =
    type === "float" ? bitOffset === 0 && [16, 32, 64].includes(bitCount) : bitCount >= 1 && bitCount <= 64;
  return isUsual && bitOffset < 8 ? undefined : "numbers of an unknown size";
}
