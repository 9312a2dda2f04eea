import { execFile } from "node:child_process";
import { cpus, totalmem } from "node:os";
import { fileURLToPath } from "node:url";

const MAIN = fileURLToPath(new URL("../../dist/src/cli/main.js", import.meta.url));

export const median = (numbers) => {
  const sorted = numbers.toSorted((a, b) => a - b);
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.floor(sorted.length / 2)]) / 2;
};

export const machine = () => `${cpus().length} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GB`;

const PEAK_LINE = /\npeak kilobytes: (\d+)\n/;
const REPORT_PEAK = `data:text/javascript,${encodeURIComponent(`import { writeSync } from "node:fs";
import { isMainThread } from "node:worker_threads";
if (isMainThread) process.on("exit", () => writeSync(2, "\\npeak kilobytes: " + process.resourceUsage().maxRSS + "\\n"));`)}`;

/** Runs the built command, and times it from the start of its process to the end. */
export function timeCommand(args, cwd, { measuresMemory = false } = {}) {
  const command = [...(measuresMemory ? ["--import", REPORT_PEAK] : []), MAIN, ...args];
  const began = performance.now();
  return new Promise((resolve) => {
    execFile(process.execPath, command, { cwd, maxBuffer: 2 ** 28 }, (error, stdout, stderr) =>
      resolve({
        seconds: (performance.now() - began) / 1000,
        status: error ? (error.code ?? error.signal) : 0,
        peakBytes: 1024 * Number(PEAK_LINE.exec(stderr)?.[1]),
        stdout,
        stderr: stderr.replace(PEAK_LINE, ""),
      }),
    );
  });
}
