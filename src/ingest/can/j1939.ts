// A J1939 id holds a priority (3 bits), a parameter group number or PGN (18 bits) and the sender's address (8 bits).

const PRIORITY_BITS = 0x1c000000;

/** The address that DBC files give to a message that any device may send. */
export const NULL_ADDRESS = 0xfe;

export const sourceAddressOf = (key: number): number => key & 0xff;

/** In the groups whose second byte is below 240, the last byte of the PGN holds the receiver's address instead. */
export const destinationAddressOf = (key: number): number | undefined =>
  ((key >> 16) & 0xff) < 240 ? (key >> 8) & 0xff : undefined;

export const pgnOf = (key: number): number => ((key >> 8) & 0x3ffff) - (destinationAddressOf(key) ?? 0);

/** A sender may change a message's priority, and it stays the same message. */
export const withoutPriority = (key: number): number => key & ~PRIORITY_BITS;

/** The groups that carry a message of more than 8 bytes in pieces. */
export const isTransportPgn = (pgn: number): boolean => pgn === 0xeb00 || pgn === 0xec00;
