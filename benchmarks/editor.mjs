// How long an editor waits for diagnostics. Run `npm run build` first.
// Each figure stands beside a baseline from the same run. Exits with 1 if a target is missed.
import { spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { createProtocolConnection, StreamMessageReader, StreamMessageWriter } from "vscode-languageserver/node";
import { SourceFile } from "../dist/src/base/diagnostics/source.js";
import { parse } from "../dist/src/language/syntax/parse.js";

const MDA = fileURLToPath(new URL("../dist/src/cli/main.js", import.meta.url));
const EDITS = 40;
const folder = mkdtempSync(join(tmpdir(), "mda-editor-"));

/** All written out and all different, with a param that every event uses, and a test for each hundred. */
function report(definitions) {
  const cell = (n) => `/// Cell ${n}.
signal cell_${n} = channel("Cell ${n} Voltage") { unit: "V" }
event low_${n} = (cell_${n} < limit and cell_${n} > 2).min_duration(2s)
histogram sag_${n} of cell_${n} during low_${n} { bins: 2.5..3.3 by 0.05 }
stats dips_${n} of cell_${n} during low_${n} { statistics: [min, mean, max], measures: { seconds: duration() } }
${n % 25 === 0 ? `test "cell ${n}" { given cell_${n} = [(0s, 5s, 3)], expect low_${n} = [(0s, 5s)] }\n` : ""}`;
  return `param limit = 3.3\n\n${Array.from({ length: definitions / 4 }, (_, n) => cell(n)).join("\n")}`;
}

async function timed(action) {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

const median = (times) => times.toSorted((a, b) => a - b)[times.length >> 1];
const ms = (time) => `${time.toFixed(0)} ms`;

function verdict(title, figures, isMet) {
  console.log(`${title.padEnd(44)}${figures}${isMet === undefined ? "" : isMet ? "  ok" : "  MISSED"}`);
  if (isMet === false) process.exitCode = 1;
}

async function typing() {
  const text = report(1000);
  const uri = pathToFileURL(join(folder, "typed.mda")).href;
  const server = spawn(process.execPath, [MDA, "lsp", "--stdio"], { stdio: ["pipe", "pipe", "inherit"] });
  const connection = createProtocolConnection(
    new StreamMessageReader(server.stdout),
    new StreamMessageWriter(server.stdin),
  );
  let deliver;
  connection.onNotification("textDocument/publishDiagnostics", ({ diagnostics }) => deliver(diagnostics));
  connection.listen();
  await connection.sendRequest("initialize", { processId: process.pid, rootUri: null, capabilities: {} });
  const answerTo = async (method, params, expected) => {
    const answer = new Promise((resolve) => {
      deliver = resolve;
    });
    await connection.sendNotification(`textDocument/${method}`, params);
    const { length } = await answer;
    if (length !== expected) throw new Error(`Expected ${expected} diagnostics, but got ${length}.`);
  };
  let version = 1;
  const opening = await timed(() =>
    answerTo("didOpen", { textDocument: { uri, languageId: "mda", version, text } }, 0),
  );
  verdict("opening 1,000 definitions", ms(opening));

  const lines = text.split("\n");
  const middle = lines.findIndex((line) => line.startsWith("event low_125 "));
  const kinds = [
    ["an edit of one definition", middle, (n) => lines[middle].replace("> 2", `> 2.${n + 1}`), 0, true],
    ["an edit that leaves a syntax error", middle, (n) => `${lines[middle]} and (${n}`, 1, true],
    ["an edit of a param that 750 depend on", 0, (n) => `param limit = 3.3${n + 1}1`, 0, false],
  ];
  for (const [title, line, lineAt, expected, hasTarget] of kinds) {
    const range = { start: { line, character: 0 }, end: { line: line + 1, character: 0 } };
    const change = (written, count) =>
      answerTo(
        "didChange",
        { textDocument: { uri, version: ++version }, contentChanges: [{ range, text: `${written}\n` }] },
        count,
      );
    const [waits, parses] = [[], []];
    for (let n = 0; n < EDITS; n++) {
      waits.push(await timed(() => change(lineAt(n), expected)));
      parses.push(await timed(() => parse(new SourceFile("typed.mda", text))));
    }
    await change(lines[line], 0);
    const [wait, bare] = [median(waits), median(parses)];
    const figures = `${ms(wait)} (best ${ms(Math.min(...waits))}), ${(wait / bare).toFixed(1)} × a bare parse of ${ms(bare)}`;
    verdict(title, figures, hasTarget ? wait < 100 || wait <= 2 * bare : undefined);
  }
  await connection.sendRequest("shutdown");
  await connection.sendNotification("exit");
}

try {
  console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}`);
  await typing();
} finally {
  rmSync(folder, { recursive: true, force: true });
}
