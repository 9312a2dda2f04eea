import { fstatSync, writeFileSync } from "node:fs";
import { writeFailure } from "../base/support/files.js";
import { printDiagnostics } from "./terminal.js";

/** Makes a result that cannot be written an error with exit status 2, and lets the command end in good order. */
export function guardOutputStreams(): void {
  const { stdout, stderr } = process;
  // To a file, Node writes once and ignores how much was taken, so a disk that fills up would cut the result in
  // silence.
  if (fstatSync(stdout.fd).isFile()) stdout._write = writeWhole;

  let hasFailed = false;
  stdout.on("error", (error: NodeJS.ErrnoException) => {
    // A reader such as `head` may stop early.
    if (error.code === "EPIPE" || hasFailed) return;
    hasFailed = true;
    printDiagnostics([writeFailure("standard output", error)]);
    // The command may still set a status of its own.
    process.once("exit", () => {
      process.exitCode = 2;
    });
  });
  // A failure of stderr cannot be reported anywhere, and the exit status still says how the command went.
  stderr.on("error", () => undefined);
}

function writeWhole(bytes: Buffer, _encoding: BufferEncoding, done: (error?: Error) => void): void {
  try {
    writeFileSync(process.stdout.fd, bytes);
  } catch (error) {
    done(error as Error);
    return;
  }
  done();
}
