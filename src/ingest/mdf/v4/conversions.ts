import { at, indexes } from "../../../base/support/collections.js";
import {
  type Conversion,
  calculation,
  choice,
  column,
  combined,
  constantText,
  formula,
  IDENTITY,
  INCOMPLETE,
  linear,
  rangeOf,
  rational,
  table,
  unreadable,
} from "../conversions.js";
import type { Block, Blocks } from "./blocks.js";

/** Real files nest two or three deep. A loop nests without end. */
const DEEPEST_NESTING = 16;
const PARAMETERS_START = 24;

/** Reads CC blocks, which many channels may share. */
export class Conversions {
  private readonly known = new Map<number, Conversion>();

  constructor(private readonly blocks: Blocks) {}

  at(address: number, depth = 0): Conversion {
    const { blocks } = this;
    const known = this.known.get(address);
    if (known) return known;
    if (depth > DEEPEST_NESTING) blocks.file.damaged(`its conversions form a loop at byte ${address}`);
    const block = blocks.read(address, "CC");
    const rule = this.ruleOf(block, depth);
    const conversion = { ...rule, unit: blocks.text(block.links[1]).trim() || rule.unit };
    this.known.set(address, conversion);
    return conversion;
  }

  private ruleOf({ links, data }: Block, depth: number): Conversion {
    const [type, count] = [data.readUInt8(0), data.readUInt16LE(6)];
    if (data.length < PARAMETERS_START + 8 * count) return INCOMPLETE;
    const numbers = indexes(count).map((index) => data.readDoubleLE(PARAMETERS_START + 8 * index));
    const references = links.slice(4, 4 + data.readUInt16LE(4));
    const texts = (): string[] => references.map((address) => this.blocks.text(address));
    const branches = (): Conversion[] => references.map((address) => this.branchAt(address, depth));
    switch (type) {
      case 0:
        return IDENTITY;
      case 1:
        return count < 2 ? INCOMPLETE : linear(at(numbers, 1), at(numbers, 0));
      case 2:
        return rational(numbers);
      case 3:
        return formula(texts()[0] ?? "");
      case 4:
      case 5:
        return table(numbers, type === 4);
      case 6:
        return rangesToNumbers(numbers);
      case 7:
        return choice(withDefault(branches(), count), numbers);
      case 8:
        return choice(withDefault(branches(), count / 2), column(numbers, 0, 2), column(numbers, 1, 2));
      case 9:
        return textsToNumbers(texts(), numbers);
      case 10:
        return translation(texts(), references.at(-1) !== 0);
      case 11: {
        if (references.length !== count) return INCOMPLETE;
        const masks = indexes(count).map((index) => data.readBigUInt64LE(PARAMETERS_START + 8 * index));
        return bitFields(
          masks,
          branches(),
          references.map((address) => this.nameAt(address)),
        );
      }
      default:
        return unreadable(`a conversion of type ${type}`);
    }
  }

  private isConversion(address: number): boolean {
    return address !== 0 && this.blocks.head(address).kind === "CC";
  }

  private branchAt(address: number, depth: number): Conversion {
    return this.isConversion(address) ? this.at(address, depth + 1) : constantText(this.blocks.text(address));
  }

  private nameAt(address: number): string {
    return this.isConversion(address) ? this.blocks.text(this.blocks.read(address, "CC").links[0]) : "";
  }
}

/** Some writers leave the link to the default out, instead of leaving it empty. */
const withDefault = (branches: Conversion[], keys: number): Conversion[] =>
  branches.length === keys ? [...branches, constantText("")] : branches;

/** The numbers are rows of a lower end, an upper end and a value, and then the value outside all ranges. */
function rangesToNumbers(numbers: readonly number[]): Conversion {
  if (numbers.length % 3 !== 1) return INCOMPLETE;
  const rows = numbers.slice(0, -1);
  const [lows, highs, values] = [column(rows, 0, 3), column(rows, 1, 3), [...column(rows, 2, 3), at(numbers, -1)]];
  return calculation((raw, isInteger) => (Number.isNaN(raw) ? raw : at(values, rangeOf(raw, isInteger, lows, highs))));
}

function textsToNumbers(texts: readonly string[], numbers: readonly number[]): Conversion {
  if (numbers.length !== texts.length + 1) return INCOMPLETE;
  return { ofText: (raw) => at(numbers, texts.indexOf(raw)), givesTexts: false, givesNumbers: "scaled" };
}

/** The texts are pairs of a key and its translation, and then the default. Without one, other texts stay as they are. */
function translation(texts: readonly string[], hasDefault: boolean): Conversion {
  if (texts.length % 2 !== 1) return INCOMPLETE;
  const pairs = new Map(indexes((texts.length - 1) / 2).map((row) => [at(texts, 2 * row), at(texts, 2 * row + 1)]));
  const ofText = (raw: string): string => pairs.get(raw) ?? (hasDefault ? at(texts, -1) : raw);
  return { ofText, givesTexts: true, givesNumbers: "never" };
}

/** Each mask picks some bits of the value, and its branch names them. The result is such as `Door=open|Light=on`. */
function bitFields(masks: readonly bigint[], branches: readonly Conversion[], names: readonly string[]): Conversion {
  return {
    ...combined(branches),
    givesTexts: true,
    givesNumbers: "never",
    ofNumber(raw) {
      if (!Number.isInteger(raw)) return "";
      const parts = masks.map((mask, index) => {
        const text = String(at(branches, index).ofNumber?.(Number(BigInt(raw) & mask), true) ?? "");
        return text && names[index] ? `${names[index]}=${text}` : text;
      });
      return parts.filter(Boolean).join("|");
    },
  };
}
