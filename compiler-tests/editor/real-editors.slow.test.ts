import { execFile } from "node:child_process";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, it } from "vitest";
import { VERSION } from "../../src/base/version.js";
import { folderWith, ROOT } from "../support/environment.js";
import { available, programAvailable } from "../support/needs.js";
import { CATALOG } from "./catalog.js";
import { Editor } from "./client.js";

const run = promisify(execFile);
const EXTENSION = join(ROOT, "editors/vscode");

const LINE = 'event `ö😀` = channel("Sped") > 1';

describe.runIf(programAvailable("nvim"))("Neovim", () => {
  it("attaches with the manual's lines, and gets a diagnostic and a completion", async () => {
    const [, manual] = /```lua\n(.*?)```/s.exec(readFileSync(join(ROOT, "docs/editors.md"), "utf8"));
    const cwd = folderWith({
      "init.lua": readFileSync(join(ROOT, "compiler-tests/editor/attach.lua"), "utf8") + manual,
      "bin/mda": '#!/bin/sh\nexec "$MDA_NODE" "$MDA_MAIN" "$@"\n',
      "mda.catalog.json": CATALOG,
      "report.mda": `// Größe\r\n${LINE}\r\n`,
    });
    chmodSync(join(cwd, "bin/mda"), 0o755);
    const homes = Object.fromEntries(["CONFIG", "DATA", "STATE", "CACHE"].map((kind) => [`XDG_${kind}_HOME`, cwd]));
    const command = { MDA_NODE: process.execPath, MDA_MAIN: join(ROOT, "dist/src/cli/main.js") };
    const env = { ...process.env, ...homes, ...command, PATH: join(cwd, "bin") + delimiter + process.env.PATH };
    const args = ["--headless", "-n", "-u", "init.lua", "report.mda", "-c", "lua Observe()", "-c", "qall!"];
    const { stdout, stderr } = await run("nvim", args, { cwd, env });
    // Neovim counts bytes.
    const column = Buffer.byteLength("event `ö😀` = ");
    expect(stdout, stderr).not.toBe("");
    expect(JSON.parse(stdout)).toEqual({
      found: [["MDA606", 1, column]],
      line: LINE.replace("Sped", "Speed"),
      left: 0,
    });
  });
});

const hasPackages = available("the packages of editors/vscode", existsSync(join(EXTENSION, "node_modules")));

describe.runIf(programAvailable("unzip", "-v") && hasPackages)("the VS Code extension", () => {
  it("packs to a .vsix that holds the schema, the grammar and a server that needs nothing else", async () => {
    await run("npm", ["run", "typecheck"], { cwd: EXTENSION });
    await run("npm", ["run", "package"], { cwd: EXTENSION });
    const unpacked = folderWith();
    await run("unzip", ["-q", join(EXTENSION, "mda.vsix")], { cwd: unpacked });
    const read = (path) => readFileSync(join(unpacked, "extension", path), "utf8");
    const { version, main, contributes } = JSON.parse(read("package.json"));
    expect(version).toBe(VERSION);
    expect(contributes.jsonValidation[0].fileMatch).toBe("mda.config.json");
    expect(read(contributes.jsonValidation[0].url)).toBe(readFileSync(join(ROOT, "docs/config.schema.json"), "utf8"));
    expect(JSON.parse(read(contributes.grammars[0].path)).scopeName).toBe(contributes.grammars[0].scopeName);
    expect(JSON.parse(read(contributes.languages[0].configuration)).comments.lineComment).toBe("//");

    const [, server] = /asAbsolutePath\("(dist\/.*?)"\)/.exec(read(main));
    const folder = folderWith({ "mda.config.json": { engine: { type: "duckdb" } }, "mda.catalog.json": CATALOG });
    const editor = await Editor.start(folder, { command: [join(unpacked, "extension", server), "--stdio"] });
    expect(editor.server.serverInfo).toEqual({ name: "mda", version: VERSION });
    const place = editor.type("report.mda", LINE.replace("Sped", "S‸ped"));
    expect((await editor.diagnostics("report.mda")).map(({ code }) => code)).toEqual(["MDA606"]);
    expect((await editor.ask("completion", place)).map(({ label }) => label)).toContain("Speed");
    const showSql = { command: "mda.showSql", arguments: [place.textDocument.uri, place.position] };
    expect(await editor.connection.sendRequest("workspace/executeCommand", showSql)).toContain("'Sped'");
    expect([await editor.stop(), editor.complaints]).toEqual([0, []]);
  });
});
