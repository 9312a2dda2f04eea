/** A data frame of CAN or CAN FD. A source may fill in one such object again and again. */
export interface Frame {
  /** In whole microseconds since 1970, in UTC. */
  time: number;
  /** The number by which `--dbc 2=FILE` names the bus. */
  bus: number;
  /** The 11 or 29 bits of the id, without any flag. */
  id: number;
  isExtended: boolean;
  /** The frame's data are `length` of these bytes, from `offset` on. */
  bytes: Uint8Array;
  offset: number;
  length: number;
  /** Where the frame is in its file, such as the number of its line. */
  place: number;
}

export interface FrameSink {
  add(frame: Readonly<Frame>): void;
  /** Counts things that hold no signals, by their name in the singular: `error frame`, `remote frame`, `LIN frame`. */
  skip(kind: string, count?: number): void;
}

export const MOST_DATA_BYTES = 64;
export const LARGEST_STANDARD_ID = 0x7ff;
export const LARGEST_ID = 0x1fffffff;

/** The number of data bytes of a CAN FD frame, by its data length code. */
export const FD_LENGTHS: readonly number[] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 20, 24, 32, 48, 64];

export const emptyFrame = (): Frame => ({
  time: 0,
  bus: 0,
  id: 0,
  isExtended: false,
  bytes: new Uint8Array(MOST_DATA_BYTES),
  offset: 0,
  length: 0,
  place: 0,
});

const EXTENDED = LARGEST_ID + 1;

/** One number for an id and its kind, since the 11-bit id 0x100 is not the 29-bit id 0x100. */
export const keyOf = (id: number, isExtended: boolean): number =>
  isExtended || id > LARGEST_STANDARD_ID ? (id & LARGEST_ID) | EXTENDED : id;

export const isExtendedKey = (key: number): boolean => key >= EXTENDED;

export const hex = (value: number, digits: number): string =>
  `0x${value.toString(16).toUpperCase().padStart(digits, "0")}`;

/** Writes an 11-bit id with three digits, and a 29-bit id with eight. */
export const formatKey = (key: number): string => hex(key & LARGEST_ID, isExtendedKey(key) ? 8 : 3);
