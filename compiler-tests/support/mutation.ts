// Damages a small file in many seeded ways, to show that its parser gives only a result or a coded diagnostic.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { MdaError } from "../../src/base/diagnostics/diagnostic.js";
import { formatOf } from "../../src/ingest/formats.js";
import { folderWith } from "./environment.js";

/** A small file needs a thousandth of these, so only a loop or an allocation that follows a damaged count exceeds them. */
const CAPS = { processorSeconds: 10, megabytes: 500 };

/** The counts and lengths at which parsers go wrong, and the characters at which those of text do. */
const EDGE_NUMBERS = [0n, 1n, 8n, 24n, 64n, 0x7fn, 0xffn, 0xffffn, 0x7fffffffn, 0xffffffffn, 2n ** 53n, 2n ** 64n - 1n];
const EDGE_TEXTS = ['"', "\n", "\0", "-", " ", ",", ";", "(", "1e999", "99999999999999999999", "\u00ff"];

const spliced = (bytes, from, to, middle) => Buffer.concat([bytes.subarray(0, from), middle, bytes.subarray(to)]);

function overwritten(bytes, at, patch) {
  const copy = Buffer.from(bytes);
  patch.copy(copy, at);
  return copy;
}

/** Each takes the bytes, two places in them and a number to choose by. */
const DAMAGES = {
  cut: (bytes, at) => bytes.subarray(0, at),
  flipBit: (bytes, at, _, choice) => overwritten(bytes, at, Buffer.of(bytes[at] ^ (1 << (choice % 8)))),
  setByte: (bytes, at, _, choice) => overwritten(bytes, at, Buffer.of(choice % 256)),
  setNumber(bytes, at, _, choice) {
    const width = [2, 4, 8][choice % 3];
    const number = Buffer.alloc(8);
    number.writeBigUInt64LE(EDGE_NUMBERS[Math.floor(choice / 3) % EDGE_NUMBERS.length]);
    return overwritten(bytes, at - (at % width), number.subarray(0, width));
  },
  // In a file of linked blocks, this makes links that loop or lead to the wrong block.
  copyWord: (bytes, at, other) => overwritten(bytes, at - (at % 8), bytes.subarray(other - (other % 8)).subarray(0, 8)),
  remove: (bytes, at, _, choice) => spliced(bytes, at, at + 1 + (choice % 16), Buffer.alloc(0)),
  repeat: (bytes, at, other, choice) => spliced(bytes, at, at, bytes.subarray(other, other + 1 + (choice % 64))),
  insertText: (bytes, at, _, choice) => spliced(bytes, at, at, Buffer.from(EDGE_TEXTS[choice % EDGE_TEXTS.length])),
};

const anyNumber = fc.noBias(fc.nat());
const damageList = fc.array(fc.tuple(fc.constantFrom(...Object.keys(DAMAGES)), anyNumber, anyNumber, anyNumber), {
  minLength: 1,
  maxLength: 3,
});

const damaged = (original, damages) =>
  damages.reduce(
    (bytes, [kind, at, other, choice]) =>
      bytes.length === 0 ? bytes : DAMAGES[kind](bytes, at % bytes.length, other % bytes.length, choice),
    original,
  );

/** Reads a log of any format as `mda ingest` does, but stores nothing. Throws if the reader breaks its contract. */
export async function readWithoutStoring(path, options = {}) {
  const sink = {
    add({ times, values }) {
      if (times.length !== values.length) throw new Error(`${times.length} times have ${values.length} values.`);
      if (!times.every(Number.isSafeInteger)) throw new Error("A time is not a whole number of microseconds.");
    },
    clear: async () => {},
  };
  return (await (await formatOf(path)).open(path, options)).read(sink, () => {});
}

const processorSeconds = () => (process.cpuUsage().user + process.cpuUsage().system) / 1e6;
const peakMegabytes = () => process.resourceUsage().maxRSS / 1000;

/**
 * Calls `read` with the path of each of `runs` damaged copies of `content`, and throws if it throws anything but an
 * `MdaError`, or exceeds a cap. Returns how many copies were read and how many refused. `MDA_SEED` gives other copies.
 */
export async function readDamagedCopies(content, { name, runs, read = readWithoutStoring }) {
  const path = join(folderWith(), name);
  const outcomes = { read: 0, refused: 0 };
  const property = fc.asyncProperty(damageList, async (damages) => {
    writeFileSync(path, damaged(Buffer.from(content), damages));
    const [seconds, megabytes] = [processorSeconds(), peakMegabytes()];
    try {
      await read(path);
      outcomes.read++;
    } catch (error) {
      if (!(error instanceof MdaError)) throw error;
      outcomes.refused++;
    }
    if (processorSeconds() - seconds > CAPS.processorSeconds) throw new Error("Reading took too long.");
    if (peakMegabytes() - megabytes > CAPS.megabytes) throw new Error("Reading took too much memory.");
  });
  await fc.assert(property, { seed: Number(process.env.MDA_SEED ?? 1), numRuns: runs, endOnFailure: true });
  return outcomes;
}
