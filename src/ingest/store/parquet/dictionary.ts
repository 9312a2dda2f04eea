const MOST_ENTRIES = 2 ** 14;
const SLOT_BITS = 16;

/** For each hash of a value, the number of its entry plus 1. */
const slots = new Uint16Array(2 ** SLOT_BITS);

/**
 * Each distinct value once, and each value's place among these. Undefined if that would save too little room. Sensors
 * measure in steps, so most channels have few values. Values are compared by their bits, which keeps -0 and 0 apart.
 */
export function dictionaryOf(values: Float64Array): { entries: Uint8Array; places: Uint16Array } | undefined {
  const most = Math.min(MOST_ENTRIES, values.length / 2);
  const halves = new Int32Array(values.buffer, values.byteOffset, 2 * values.length);
  const entries = new Int32Array(2 * Math.ceil(most));
  const places = new Uint16Array(values.length);
  let count = 0;
  slots.fill(0);
  for (let index = 0; index < values.length; index++) {
    const low = halves[2 * index] as number;
    const high = halves[2 * index + 1] as number;
    let slot = Math.imul(Math.imul(low, 0x85ebca6b) ^ high ^ (high >>> 15), 0x9e3779b1) >>> (32 - SLOT_BITS);
    let place = (slots[slot] as number) - 1;
    while (place >= 0 && (entries[2 * place] !== low || entries[2 * place + 1] !== high)) {
      slot = (slot + 1) & (slots.length - 1);
      place = (slots[slot] as number) - 1;
    }
    if (place < 0) {
      if (count >= most) return undefined;
      place = count++;
      slots[slot] = count;
      entries[2 * place] = low;
      entries[2 * place + 1] = high;
    }
    places[index] = place;
  }
  return { entries: new Uint8Array(entries.buffer, 0, 8 * count), places };
}
