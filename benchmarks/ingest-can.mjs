// `mda ingest` against python-can with cantools, on the same traces: node benchmarks/ingest-can.mjs [frames]
import { execFileSync } from "node:child_process";
import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { installCanPeers } from "../compiler-tests/ingest/can/peers.mjs";
import { machine, timeCommand } from "./support/measure.mjs";

const FRAMES = Number(process.argv[2] ?? 1e6);
const MESSAGES = 50;
/** Each message has these signals. The first is a counter, so that no two of its readings join. */
const LAYOUTS = ["0|8@1+", "8|12@1-", "20|4@1+", "31|16@0+", "47|10@0-", "48|6@1+", "56|1@1+", "57|7@1+"];

const CONVERT = `import sys, can
with can.Logger(sys.argv[2]) as log:
    for frame in can.LogReader(sys.argv[1]): log(frame)`;
// The peer only decodes. It makes no samples, and stores nothing.
const DECODE = `import sys, can, cantools
messages = {message.frame_id: message for message in cantools.database.load_file(sys.argv[2]).messages}
print(sum(len(messages[frame.arbitration_id].decode(frame.data, decode_choices=False)) for frame in can.LogReader(sys.argv[1])))`;

const env = installCanPeers();
const python = (code, ...args) => String(execFileSync("python3", ["-c", code, ...args], { env }));

function dbcText() {
  const signalsOf = (id) => LAYOUTS.map((layout, index) => ` SG_ S${id}_${index} : ${layout} (0.5,-40) [0|0] "V" X\n`);
  const messages = Array.from(
    { length: MESSAGES },
    (_, id) => `BO_ ${256 + id} M${id}: 8 X\n${signalsOf(id).join("")}`,
  );
  return `VERSION ""\n\nBU_: X\n\n${messages.join("\n")}`;
}

/** 2,000 frames a second, with data that look random. */
function writeCandump(path, frames) {
  const hex = (number, digits) => (number >>> 0).toString(16).padStart(digits, "0");
  for (let frame = 0; frame < frames; ) {
    let text = "";
    for (const end = Math.min(frames, frame + 50_000); frame < end; frame++) {
      const time = `${1_700_000_000 + Math.floor(frame / 2000)}.${String((frame % 2000) * 500).padStart(6, "0")}`;
      const noise = hex(Math.imul(frame, 2654435761) >>> 8, 6) + hex(Math.imul(frame, 2246822519), 8);
      text += `(${time}) can0 ${hex(256 + (frame % MESSAGES), 3)}#${hex(Math.floor(frame / MESSAGES) % 256, 2)}${noise}\n`;
    }
    appendFileSync(path, text);
  }
}

async function ingest(trace, dbc, frames) {
  const args = ["ingest", trace, "--dbc", dbc, "--out", `${trace}.silver`, "--format", "json"];
  const { seconds, status, peakBytes, stdout, stderr } = await timeCommand(args, folder, { measuresMemory: true });
  if (status !== 0) throw new Error(stdout + stderr);
  const counters = JSON.parse(stdout).files[0].recording.channels.filter(({ name }) => name.endsWith("_0"));
  const samples = counters.reduce((sum, channel) => sum + channel.samples, 0);
  if (samples !== frames - 1) throw new Error(`${frames} frames gave ${samples} samples of their counters`);
  return { seconds, text: `${frames} frames in ${seconds.toFixed(1)} s, peak ${(peakBytes / 1e6).toFixed(0)} MB` };
}

const folder = mkdtempSync(join(tmpdir(), "mda-bench-"));
try {
  console.log(machine());
  const [dbc, candump, large] = ["bus.dbc", "trace.log", "large.log"].map((name) => join(folder, name));
  writeFileSync(dbc, dbcText());
  writeCandump(candump, FRAMES);
  const secondsOf = {};
  for (const ending of ["log", "asc", "blf"]) {
    const trace = join(folder, `trace.${ending}`);
    if (trace !== candump) python(CONVERT, candump, trace);
    const began = performance.now();
    const readings = Number(python(DECODE, trace, dbc));
    const peer = (performance.now() - began) / 1000;
    if (readings !== FRAMES * LAYOUTS.length) throw new Error(`cantools gave ${readings} readings`);
    const { seconds, text } = await ingest(trace, dbc, FRAMES);
    secondsOf[ending] = seconds;
    console.log(`.${ending}: ${text} = ${(seconds / peer).toFixed(2)} × cantools (${peer.toFixed(1)} s)`);
  }
  writeCandump(large, 10 * FRAMES);
  const { seconds, text } = await ingest(large, dbc, 10 * FRAMES);
  console.log(`.log, ten times the size: ${text} = ${(seconds / secondsOf.log).toFixed(1)} × as long`);
} finally {
  rmSync(folder, { recursive: true, force: true });
}
