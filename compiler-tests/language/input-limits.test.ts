import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { check, compile, convert, ingest, readRun } from "../../src/index.js";
import { RecordParser } from "../../src/ingest/delimited/records.js";
import { Sides } from "../runtime/reconcile/support.js";
import { folderWith } from "../support/environment.js";

const MEBIBYTE = 2 ** 20;
const nested = (depth) => `${"[".repeat(depth)}1${"]".repeat(depth)}`;
const REPORT = 'param p = [1]\nevent e = channel("a") > 1';
const TOO_DEEP = "nest at most 100 deep";

describe("deep nesting", () => {
  const reportWith = (files = {}) => join(folderWith({ "r.mda": REPORT, ...files }), "r.mda");

  it("is refused in a config from 101 levels on", async () => {
    const withDepth = (depth) => check(reportWith({ "mda.config.json": `{ "x": ${nested(depth - 1)} }` }));
    await expect(withDepth(100)).rejects.toThrow("unknown key");
    await expect(withDepth(101)).rejects.toThrow(`mda.config.json:1:107: lists and objects may ${TOO_DEEP}`);
    await expect(withDepth(100_000)).rejects.toThrow(TOO_DEEP);
    await expect(check(reportWith(), { config: { params: { p: JSON.parse(nested(5000)) } } })).rejects.toThrow(
      TOO_DEEP,
    );
  });

  it("is not seen in a config's texts and comments", async () => {
    const config = `// ${"[".repeat(200)}\n{ "data": "${"{".repeat(200)}" }`;
    const diagnostics = await check(reportWith({ "mda.config.json": config }));
    expect(diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
  });

  it("is refused in a param", async () => {
    for (const p of [nested(20_000), JSON.parse(nested(5000))])
      await expect(compile(reportWith(), { params: { p } })).rejects.toThrow(`\`p\` may ${TOO_DEEP}`);
  });

  it("is refused in a snapshot and in a stored report", async () => {
    const deep = `{ "schema": ${nested(50_000)} }`;
    await expect(compile(reportWith({ "mda.catalog.json": deep }))).rejects.toThrow(TOO_DEEP);
    const reconciling = 'reconcile r { source: table("a"), target: table("b") }';
    await expect(compile(reportWith({ "r.mda": reconciling, "mda.columns.json": deep }))).rejects.toThrow(TOO_DEEP);
    await expect(readRun("a", { out: folderWith({ "runs/a.json": deep }) })).rejects.toThrow(TOO_DEEP);
  });

  it.each([
    ["JSON", { "t.json": nested(100_000) }],
    ["YAML in brackets", { "reconcile.yml": `a: ${nested(100_000)}` }],
    ["YAML in blocks", { "reconcile.yml": `a:\n ${"- ".repeat(50_000)}1` }],
    ["YAML that contains itself", { "reconcile.yml": "a: &a\n  b: *a" }],
  ])("is refused in Lakebridge's %s", async (_, files) => {
    const folder = folderWith({ "t.json": { source_name: "a", target_name: "b" }, ...files });
    await expect(convert(join(folder, "t.json"))).rejects.toThrow(TOO_DEEP);
  });
});

describe("a huge line", () => {
  const refusalOf = async (text) => {
    const folder = folderWith({ "log.csv": text });
    const { files } = await ingest([join(folder, "log.csv")], { out: join(folder, "silver") });
    return files[0].diagnostics[0].message;
  };

  it("is named at the start of a log, with the limit", async () => {
    const long = "9".repeat(5 * MEBIBYTE);
    expect(await refusalOf(long)).toMatch(
      /log\.csv:1: this line is too long: the header must end within the first 4 MiB/,
    );
    expect(await refusalOf(`time,a\n0,${long}\n`)).toMatch(
      /log\.csv:2: this line is too long: .* first row of readings/,
    );
  });

  it("is named in a side by its number of cells", async () => {
    const sides = new Sides({ "a.csv": `id,v\n1,2\n3,4\n5${",".repeat(100_000)}\n` });
    const { diagnostics } = await sides.run('reconcile r { source: file("a.csv"), target: file("a.csv") }');
    expect(diagnostics[0].message).toMatch(/a\.csv:4: this row has more than 100,000 cells/);
  });

  it("is refused once it passes 64 MiB", async () => {
    const parser = new RecordParser("a.csv", ",", { line: 1, offset: 0 });
    await parser.parsePiece(Buffer.from("id,v\n1,"));
    await parser.parsePiece(Buffer.alloc(64 * MEBIBYTE - 2, "x"));
    parser.check();
    await parser.parsePiece(Buffer.from("x"));
    expect(() => parser.check()).toThrow("a.csv:2: this row is longer than 64 MiB");
  });
});
