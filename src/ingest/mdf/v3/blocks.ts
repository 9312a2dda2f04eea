import { remember } from "../../../base/support/collections.js";
import type { MdfFile } from "../file.js";
import type { Identification } from "../identification.js";
import { textIn } from "../texts.js";

/** The fewest bytes of each kind of block. Later versions added fields at the ends. */
const SMALLEST = { HD: 164, DG: 24, CG: 26, CN: 218, CC: 44, CE: 6, TX: 4 };
type Kind = keyof typeof SMALLEST;

const CODE_PAGES: Record<number, string> = { 932: "shift_jis", 936: "gbk", 949: "euc-kr", 950: "big5", 65001: "utf-8" };

/** A block of MDF 2 or 3. A number beyond its end is 0, as the standard says of fields that an older version lacks. */
export class Block {
  private readonly view: DataView;

  constructor(
    readonly bytes: Buffer,
    private readonly isLittleEndian: boolean,
    private readonly encoding: string,
  ) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  uint16(offset: number): number {
    return offset + 2 > this.bytes.length ? 0 : this.view.getUint16(offset, this.isLittleEndian);
  }

  uint32(offset: number): number {
    return offset + 4 > this.bytes.length ? 0 : this.view.getUint32(offset, this.isLittleEndian);
  }

  uint64(offset: number): bigint {
    return offset + 8 > this.bytes.length ? 0n : this.view.getBigUint64(offset, this.isLittleEndian);
  }

  double(offset: number): number {
    return offset + 8 > this.bytes.length ? 0 : this.view.getFloat64(offset, this.isLittleEndian);
  }

  text(offset: number, length = this.bytes.length): string {
    return textIn(this.bytes.subarray(offset, offset + length), this.encoding);
  }
}

export class Blocks {
  readonly encoding: string;
  private readonly texts = new Map<number, string>();

  constructor(
    readonly file: MdfFile,
    readonly identification: Identification,
    givenEncoding = "windows-1252",
  ) {
    const { codePage } = identification;
    const isWindows = codePage === 874 || (codePage >= 1250 && codePage <= 1258);
    this.encoding = isWindows ? `windows-${codePage}` : (CODE_PAGES[codePage] ?? givenEncoding);
  }

  read(address: number, kind: Kind): Block {
    const start = (length: number): Block =>
      new Block(this.file.block(address, length), !this.identification.isBigEndian, this.encoding);
    const head = start(4);
    if (head.bytes.toString("latin1", 0, 2) !== kind)
      this.file.damaged(`a link leads to byte ${address}, where no ${kind} block begins`);
    if (head.uint16(2) < SMALLEST[kind])
      this.file.damaged(`the ${kind} block at byte ${address} has an impossible length`);
    return start(head.uint16(2));
  }

  *list(first: number, kind: Kind): Generator<Block> {
    for (let address = first; address !== 0; ) {
      this.file.claim(address);
      const block = this.read(address, kind);
      yield block;
      address = block.uint32(4);
    }
  }

  text(address: number): string {
    return address === 0 ? "" : remember(this.texts, address, () => this.read(address, "TX").text(4));
  }
}
