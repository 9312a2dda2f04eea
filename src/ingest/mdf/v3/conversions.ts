import { at, indexes } from "../../../base/support/collections.js";
import {
  type Conversion,
  calculation,
  choice,
  constantText,
  formula,
  IDENTITY,
  INCOMPLETE,
  linear,
  rational,
  table,
  unreadable,
} from "../conversions.js";
import type { Block, Blocks } from "./blocks.js";

const PARAMETERS_START = 46;

export function conversionAt(blocks: Blocks, address: number): Conversion {
  const block = blocks.read(address, "CC");
  return { ...ruleOf(block, blocks), unit: block.text(22, 20).trim() };
}

function ruleOf(block: Block, blocks: Blocks): Conversion {
  const [type, count] = [block.uint16(42), block.uint16(44)];
  /** Makes a conversion of the offsets of some rows of parameters, if the block holds them all. */
  const ofRows = (rows: number, rowBytes: number, make: (offsets: number[]) => Conversion): Conversion =>
    PARAMETERS_START + rows * rowBytes > block.bytes.length
      ? INCOMPLETE
      : make(indexes(rows).map((row) => PARAMETERS_START + row * rowBytes));
  const doubles = (offsets: number[], shift = 0): number[] => offsets.map((offset) => block.double(offset + shift));
  const ofNumbers = (length: number, make: (numbers: number[]) => Conversion): Conversion =>
    ofRows(length, 8, (offsets) => make(doubles(offsets)));
  switch (type) {
    case 0:
      return ofNumbers(2, (numbers) => linear(at(numbers, 1), at(numbers, 0)));
    case 1:
    case 2:
      return ofNumbers(2 * count, (pairs) => table(pairs, type === 1));
    case 6:
      return ofNumbers(6, polynomial);
    case 7:
    case 8:
      return ofNumbers(7, (numbers) => transcendental(type === 7 ? "exp" : "log", numbers));
    case 9:
      return ofNumbers(6, rational);
    case 10:
      return formula(block.text(PARAMETERS_START));
    case 11:
      return ofRows(count, 40, (rows) =>
        choice([...rows.map((row) => block.text(row + 8, 32)), ""].map(constantText), doubles(rows)),
      );
    case 12:
      // The first row has no range, only the text for all other values.
      return ofRows(Math.max(1, count), 20, ([first = 0, ...rows]) => {
        const textOf = (row: number): string => blocks.text(block.uint32(row + 16));
        return choice(
          [...rows.map(textOf).map(constantText), fallback(textOf(first))],
          doubles(rows),
          doubles(rows, 8),
        );
      });
    case 132:
    case 133:
      return { ...INCOMPLETE, unreadableAs: type === 132 ? "CANopen dates" : "CANopen times" };
    case 65535:
      return IDENTITY;
    default:
      return unreadable(`a conversion of type ${type}`);
  }
}

/** CANape writes the scale of a channel that has a few status texts as the default text, such as `"0.5*{X}+1"`. */
const fallback = (text: string): Conversion =>
  text.includes("{X}") ? formula((/"(.*?)"/.exec(text)?.[1] ?? text).replaceAll("{X}", "X")) : constantText(text);

/** The last parameter turns an unsigned value into a signed one. It counts only for values in the upper half. */
function polynomial([p1 = 0, p2 = 0, p3 = 0, p4 = 0, p5 = 0, p6 = 0]: readonly number[]): Conversion {
  const conversion = calculation((raw) => {
    const x = raw - p5 - (raw > p6 / 2 - 1 ? p6 : 0);
    return (p2 - p4 * x) / (p3 * x - p1);
  });
  const doubt =
    "Programs disagree on MDF 3's polynomial conversion. mda subtracts P6 only from raw values of P6 / 2 or more";
  return p6 === 0 ? conversion : { ...conversion, doubt };
}

function transcendental(name: "exp" | "log", numbers: readonly number[]): Conversion {
  const [p1 = 0, p2 = 0, p3 = 0, p4 = 0, p5 = 0, p6 = 0, p7 = 0] = numbers;
  if (p4 !== 0 && p1 !== 0) return INCOMPLETE;
  const apply = Math[name];
  return {
    ...calculation((x) => (p4 === 0 ? apply(((x - p7) * p6 - p3) / p1) / p2 : apply((p3 / (x - p7) - p6) / p4) / p5)),
    doubt: `Programs disagree on MDF 3's ${name === "exp" ? "exponential" : "logarithmic"} conversion. mda applies \`${name}\` to the raw values, as asammdf does`,
  };
}
