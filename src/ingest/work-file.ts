import { closeSync, ftruncateSync, openSync, readSync, writeSync } from "node:fs";
import { writing } from "../base/support/files.js";

/** A new file that is appended to, and can be read back. Every failure is the coded error that it cannot be written. */
export class WorkFile {
  size = 0;
  private readonly descriptor: number;

  constructor(private readonly path: string) {
    this.descriptor = writing(path, () => openSync(path, "w+"));
  }

  /** Returns the position at which the bytes start. */
  append(bytes: NodeJS.ArrayBufferView): number {
    const start = this.size;
    writing(this.path, () => {
      for (let done = 0; done < bytes.byteLength; )
        done += writeSync(this.descriptor, bytes, done, bytes.byteLength - done, start + done);
    });
    this.size += bytes.byteLength;
    return start;
  }

  fill<T extends NodeJS.ArrayBufferView>(target: T, position: number): T {
    writing(this.path, () => {
      if (readSync(this.descriptor, target, 0, target.byteLength, position) < target.byteLength)
        throw new Error("it has lost some of its bytes");
    });
    return target;
  }

  clear(): void {
    writing(this.path, () => ftruncateSync(this.descriptor));
    this.size = 0;
  }

  close(): void {
    writing(this.path, () => closeSync(this.descriptor));
  }
}

export async function withWorkFile<T>(path: string, action: (file: WorkFile) => Promise<T>): Promise<T> {
  const file = new WorkFile(path);
  try {
    return await action(file);
  } finally {
    file.close();
  }
}
