// What mda keeps of a DBC file.

export interface Signal {
  name: string;
  /** The line that defines it. */
  readonly line: number;
  /** As the file gives it: the least significant bit if little-endian, and the most significant if big-endian. */
  readonly startBit: number;
  readonly bits: number;
  readonly isBigEndian: boolean;
  readonly isSigned: boolean;
  isFloat: boolean;
  readonly factor: number;
  readonly offset: number;
  readonly minimum: number;
  readonly maximum: number;
  readonly unit: string;
  comment?: string;
  /** By raw value. */
  labels?: ReadonlyMap<number, string>;
  /** The signals that a frame holds only for some raw values of this one. */
  readonly multiplexed: Multiplexed[];
}

export type Range = readonly [least: number, most: number];

export interface Multiplexed {
  readonly signal: Signal;
  readonly ranges: readonly Range[];
}

export interface Message {
  name: string;
  /** The id and its kind, as `keyOf` gives them. */
  readonly key: number;
  readonly bytes: number;
  readonly sender: string | undefined;
  /** A J1939 message is known by its PGN. */
  isJ1939: boolean;
  /** The signals that every frame holds. The multiplexed ones hang below them. */
  readonly signals: Signal[];
  /** Where it is defined, such as `engine.dbc:12`. */
  readonly location: string;
}

/** A line that was left out, and why. */
export interface LeftOutLine {
  readonly line: number;
  readonly reason: string;
  /** It holds only a comment, so that no channel is the worse for it. */
  readonly isComment?: boolean;
}

export interface Database {
  readonly path: string;
  readonly messages: readonly Message[];
  /** The comments come last, so that they do not crowd the others out of a message. */
  readonly leftOut: readonly LeftOutLine[];
}
