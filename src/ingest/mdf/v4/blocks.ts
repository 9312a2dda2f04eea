import { remember } from "../../../base/support/collections.js";
import { type Comment, parseComment } from "../comments.js";
import { type MdfFile, uint64At } from "../file.js";
import { textIn } from "../texts.js";

export const HEAD_BYTES = 24;

/** No description needs more. A list of this size names a million blocks of data. */
const LONGEST_DESCRIPTION = 2 ** 24;

/** The fewest links, and the fewest bytes after them, that each kind of block has. */
const SMALLEST = {
  HD: [6, 13],
  DG: [3, 1],
  CG: [6, 32],
  CN: [8, 20],
  CC: [4, 24],
  SI: [3, 2],
  DL: [1, 8],
  LD: [1, 8],
  HL: [1, 0],
  TX: [0, 0],
  MD: [0, 0],
} as const;
type Kind = keyof typeof SMALLEST;

export interface Head {
  /** Two letters, or nothing if no block begins here. */
  readonly kind: string;
  readonly length: number;
  readonly linkCount: number;
}

export interface Block {
  readonly address: number;
  /** 0 stands for no block. */
  readonly links: readonly number[];
  readonly data: Buffer;
}

const NO_COMMENT: Comment = { text: "", properties: {} };

/** Reads the blocks of MDF 4. Each has a head, its links to other blocks, and its data. */
export class Blocks {
  private readonly comments = new Map<number, Comment>();

  constructor(readonly file: MdfFile) {}

  head(address: number): Head {
    const bytes = this.file.block(address, HEAD_BYTES);
    const kind = /^##([A-Z]{2})$/.exec(bytes.toString("latin1", 0, 4))?.[1] ?? "";
    return { kind, length: uint64At(bytes, 8), linkCount: uint64At(bytes, 16) };
  }

  read(address: number, expected: Kind, { kind, length, linkCount } = this.head(address)): Block {
    const [fewestLinks, fewestBytes] = SMALLEST[expected];
    const dataStart = HEAD_BYTES + 8 * linkCount;
    if (kind !== expected) this.file.damaged(`a link leads to byte ${address}, where no ${expected} block begins`);
    if (linkCount < fewestLinks || length < dataStart + fewestBytes || length > LONGEST_DESCRIPTION)
      this.file.damaged(`the ${kind} block at byte ${address} has an impossible length`);
    const bytes = this.file.block(address, length);
    return { address, links: linksIn(bytes, linkCount), data: bytes.subarray(dataStart) };
  }

  /** The blocks of a list, in which the first link of each leads to the next. */
  *list(first: number, kind: Kind): Generator<Block> {
    for (let address = first; address !== 0; ) {
      this.file.claim(address);
      const block = this.read(address, kind);
      yield block;
      address = block.links[0] ?? 0;
    }
  }

  comment(address = 0): Comment {
    if (address === 0) return NO_COMMENT;
    return remember(this.comments, address, () => {
      const head = this.head(address);
      const text = textIn(this.read(address, head.kind === "MD" ? "MD" : "TX", head).data, "utf-8");
      return head.kind === "MD" ? parseComment(text) : { text, properties: {} };
    });
  }

  text(address?: number): string {
    return this.comment(address).text;
  }

  /** Follows every link, so that the file knows where each block begins, even of kinds that mda has no use for. */
  visitAll(first: number): void {
    const addresses = new Set([first]);
    for (const address of addresses) {
      if (address === 0 || address + HEAD_BYTES > this.file.size) continue;
      if (this.file.bytes(address, 2).toString("latin1") !== "##") continue;
      const { linkCount } = this.head(address);
      const length = HEAD_BYTES + 8 * linkCount;
      if (length > Math.min(LONGEST_DESCRIPTION, this.file.size - address)) continue;
      for (const link of linksIn(this.file.bytes(address, length), linkCount)) addresses.add(link);
    }
  }
}

const linksIn = (block: Buffer, length: number): number[] =>
  Array.from({ length }, (_, index) => uint64At(block, HEAD_BYTES + 8 * index));
