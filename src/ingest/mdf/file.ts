import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { fail } from "../../base/diagnostics/diagnostic.js";

/** Thrown when a block lies beyond the end of the file, wholly or in part. */
class BeyondEnd extends Error {
  constructor(readonly address: number) {
    super();
  }
}

/** An open MDF file. Its blocks link to each other by address, so it is read at random, and synchronously. */
export class MdfFile {
  readonly size: number;
  /** Where the blocks that have been read begin. */
  private readonly starts = new Set<number>();
  private readonly linked = new Set<number>();
  /** The start of the first block that the end of the file cuts through. */
  private cutBlock: number | undefined;
  private lostLink: number | undefined;

  private constructor(
    readonly path: string,
    private readonly descriptor: number,
  ) {
    this.size = fstatSync(descriptor).size;
  }

  static async with<T>(path: string, use: (file: MdfFile) => Promise<T>): Promise<T> {
    const descriptor = openSync(path, "r");
    const file = new MdfFile(path, descriptor);
    try {
      return await use(file);
    } catch (error) {
      if (error instanceof BeyondEnd) file.refuseLink(error.address);
      throw error;
    } finally {
      closeSync(descriptor);
    }
  }

  /** The first bytes of the block at this address. */
  block(address: number, length: number): Buffer {
    if (!this.holds(address, length)) throw new BeyondEnd(address);
    return this.bytes(address, length);
  }

  /** Whether the whole of this block lies in the file. */
  holds(address: number, length: number): boolean {
    if (address + length <= this.size) {
      this.starts.add(address);
      return true;
    }
    // Up to seven bytes of padding come before a block.
    if (address < this.size + 8) this.cutBlock = Math.min(address, this.cutBlock ?? address);
    return false;
  }

  bytes(address: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafe(length);
    this.readInto(bytes, address);
    return bytes;
  }

  readInto(target: Buffer, address: number): void {
    if (readSync(this.descriptor, target, 0, target.length, address) < target.length) throw new BeyondEnd(address);
  }

  /** Notes a block to which only one link may lead. */
  claim(address: number): void {
    if (this.linked.has(address)) this.damaged(`its links form a loop at byte ${address}`);
    this.linked.add(address);
  }

  /** Where the next known block begins, or else the file ends. */
  endOfSpaceAt(address: number): number {
    let end = this.size;
    for (const start of this.starts) if (start > address && start < end) end = start;
    return end;
  }

  /** Reads a part that the rest of the file can do without. `checkEnd` judges afterwards whether it may be missing. */
  unlessLost<T>(read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof BeyondEnd)) throw error;
      this.lostLink ??= error.address;
      return undefined;
    }
  }

  /** Links may lead beyond the end only if the file is cut off: its last block, and no other, is incomplete. */
  checkEnd(): void {
    if (this.cutBlock === undefined) {
      if (this.lostLink !== undefined) this.refuseLink(this.lostLink);
    } else if (this.endOfSpaceAt(this.cutBlock) < this.size)
      this.damaged(`the block at byte ${this.cutBlock} is longer than the file`);
  }

  get isCutOff(): boolean {
    return this.cutBlock !== undefined || this.lostLink !== undefined;
  }

  private refuseLink(address: number): never {
    const message = `${this.path} is cut off or damaged: it ends at byte ${this.size}, but needs a block at byte ${address}.`;
    return fail("damagedMdf", message, undefined, "Copy it from the logger again.");
  }

  damaged(reason: string): never {
    return fail("damagedMdf", `${this.path} is damaged: ${reason}.`, undefined, "Copy it from the logger again.");
  }

  unsupported(feature: string, fix = "Save it as MDF 4.1 with the program that wrote it."): never {
    return fail("unsupportedMdf", `${this.path} has ${feature}, which mda does not read.`, undefined, fix);
  }
}

/** An unsigned 64-bit number in Intel's byte order. It is exact for every address and length that a file can hold. */
export const uint64At = (bytes: Buffer, offset: number): number =>
  bytes.readUInt32LE(offset) + bytes.readUInt32LE(offset + 4) * 2 ** 32;
