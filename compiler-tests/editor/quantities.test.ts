import { afterAll, afterEach, beforeAll, describe, expect, it } from "vitest";
import { folderWith } from "../support/environment.js";
import { FLEET_CATALOG } from "./catalog.js";
import { Editor } from "./client.js";

// Units, states and lists in the language server.

const LIBRARY = `signal v = channel("Speed").to("km/h")
signal n = channel("Engine RPM").to("rpm")
signal torque = channel("Torque").to("Nm")
signal raw = channel("Torque")
signal gear = states(channel("Gear"))
signal mode = states(n, [0, 1], ["off", "idle"])
signal cells = [channel("Cell \${i}").to("V") for i in 1..2]
`;
const HEAD = 'import "./lib.mda"\n';

let editor;
const ask = (method, text, more = {}) => editor.ask(method, { ...editor.type("report.mda", HEAD + text), ...more });
const edited = (edits) => editor.edited("report.mda", edits).slice(HEAD.length);
const applied = ({ changes }) => edited(changes[editor.uri("report.mda")]);

beforeAll(async () => {
  editor = await Editor.start(folderWith({ "lib.mda": LIBRARY, "mda.catalog.json": FLEET_CATALOG }));
});
afterEach(() => expect(editor.complaints).toEqual([]));
afterAll(() => editor.stop());

describe("a hover", () => {
  it.each([
    ["signal ‸a = torque * n", "- Type: signal\n- Unit: Nm·rpm"],
    ['signal ‸a = integral(v).to("km")', "- Type: number\n- Unit: km"],
    ["signal ‸a = v / v", "- Unit: 1 (a ratio)"],
    ['signal ‸a = channel(["VehSpd", "Speed"])', "- Unit: km/h or mph"],
    ["signal a = ‸gear", '- Type: text signal\n- Labels: "D", "P", "Reverse"'],
    ["signal a = least(‸cells)", "- Type: list of 2 signals\n- Unit: V"],
    ['signal a = ‸integral(torque).to("J*s")', "Unit of this result: Nm·s"],
    ['signal a = integral(v).‸to("km")', "Unit of this result: km"],
    ["event e = v > 30 [m/‸s]", "Unit: m/s (a speed)"],
    ["signal a = [‸v for v in cells]", "The variable of a list."],
  ])("%s", async (text, expected) => {
    expect((await ask("hover", text)).contents.value).toContain(expected);
  });

  it("shows no sensitive label", async () => {
    const text = 'param p = "hunter2" { sensitive: true }\nsignal ‸a = states(n, [0, 1], [p, "on"])';
    expect((await ask("hover", text)).contents.value).toContain('- Labels: "on"\n');
  });
});

describe("completion", () => {
  it.each([
    ['signal a = v.to("‸")', ["m/s", "mph"], ["m", "kW"]],
    ['signal a = (torque * n).to("‸', ["kW", "hp"], ["Nm"]],
    ['signal a = 2 * integral(v).to("‸")', ["km", "mi"], ["km/h"]],
    ['signal a = to(n, "‸")', ["rad/s"], ["Hz"]],
    ['signal a = channel("Speed").to("‸")', ["m/s"], ["V"]],
    ['signal a = channel("New").to("‸")', ["m/s", "V", "°C"], []],
    ['signal a = channel("New").to("km/h", assume: "‸")', ["mph"], ["V"]],
    ["event e = v > 30 [‸]", ["m/s"], ["v"]],
    ["event e = v > 30 [m/‸", ["m/s"], ["v"]],
    ["event e = v > 30 [m/s] ‸", ["and"], ["m/s", "v"]],
    ['event e = gear == "‸"', ["D", "P", "Reverse"], ["N", "off"]],
    ['event e = not previous(gear) != "‸', ["D"], []],
    ['event e = v > 1 and (gear.where(v > 1) in ["D", "‸', ["P"], []],
    ['event e = mode == "‸', ["off", "idle"], ["D"]],
    ['event e = states(channel(["Gear", "Gang"])) == "‸', ["D", "N"], []],
    ['signal a = channel(["Speed", "‸', ["Torque"], []],
    ["signal a = [abs(‸) for cell in cells]", ["cell", "v"], []],
    ["signal a = [\n  [‸ for j in 1..2]\n  for i in 1..2\n]", ["i", "j"], []],
    ['signal a = [channel("Cell ${‸}") for i in 1..2]', ["i"], []],
    ["signal a = [\n  i\n  for i in ‸\n]", ["cells"], ["i", "signal"]],
    ["signal a = [‸, [i for i in 1..2]]", ["v"], ["i"]],
    ["signal a = [‸\nfor i in 1..2 { }", ["v"], ["i"]],
    ["signal a = [v ‸", ["for"], []],
    ["signal a = [v for i ‸", ["in"], ["and"]],
    ["signal a = cells.‸", ["least", "average"], ["resample"]],
  ])("%s", async (text, offered, withheld) => {
    const labels = (await ask("completion", text)).map(({ label }) => label);
    expect(labels).toEqual(expect.arrayContaining(offered));
    expect(labels.filter((label) => withheld.includes(label))).toEqual([]);
  });

  it.each(["event e = v > 30 [m/‸h]", "event e = v > 30 [m/‸"])("replaces the whole unit in %s", async (text) => {
    const { textEdit } = (await ask("completion", text)).find(({ label }) => label === "m/s");
    expect(edited([textEdit])).toBe(`event e = v > 30 [m/s${text.endsWith("]") ? "]" : ""}`);
  });

  it("starts by itself at the bracket of a unit, but not at that of a list", async () => {
    const context = { triggerKind: 2, triggerCharacter: "[" };
    expect(await ask("completion", "event e = v > 30 [‸]", { context })).not.toEqual([]);
    expect(await ask("completion", "event e = v in [‸]", { context })).toEqual([]);
  });
});

describe("a quick fix", () => {
  async function fixed(text) {
    const { textDocument, position } = editor.type("report.mda", HEAD + text);
    const range = { start: position, end: position };
    const actions = await editor.ask("codeAction", {
      textDocument,
      range,
      context: { diagnostics: [], only: ["quickfix"] },
    });
    return actions.filter(({ title }) => !title.startsWith("Silence")).map(({ edit }) => applied(edit));
  }

  /** «a→b» marks what the last of the fixes changes. */
  it.each([
    'event e = ‸channel("Speed")«→.to("km/h")» > 30 [m/s]',
    'signal s = channel("Speed")«→.to("km/h")»\nevent e = ‸s > 30 [m/s]',
    'signal s = channel("Speed")«→.to("mph")» { unit: "mph" }\nevent e = 30 [m/s] < ‸s',
    'event e = ‸raw«→.to("Nm")» > 1 [kNm]',
    'signal s = channel("Speed")«→.to("km/h")»\nsignal a = ‸integral(s.where(raw > 1)).to("km")',
    'signal a = ‸(channel("Torque")«→.to("Nm")» * channel("Engine RPM")«→.to("rpm")»).to("kW")',
    'signal a = channel("Acc")\nevent e = ‸a«→.to("m/s^2")» > 3 [m/s^2]',
    'histogram h of channel("Speed")«→.to("km/h")» { bins: ‸0..40 [m/s] by 10 }',
    'signal a = «v + 1→(v + 1).to("m/s")» { unit: ‸"m/s" }',
    'signal a = channel("Speed").to(«"km/h"→"m/s"») { unit: ‸"m/s" }',
    'signal a = channel("Speed")«→.to("m/s")» { unit: ‸"m/s", persist: true }',
    'histogram h of v«→.to("mph")» { bins: 0..9, bins_unit: ‸"mph" }',
    'histogram h of v { bins: 0..9, weight: integral(v)«→.to("km")», values_unit: ‸"km" }',
    'signal a = ‸integral(v)« / 3600→.to("km")»',
    'signal a = ‸«torque * n / 9549→(torque * n).to("kW")»',
    'signal a = ‸«(v + 1) / 3.6→(v + 1).to("m/s")» * 2',
    'signal a = ‸«0.621371 * v→v.to("mph")»',
    'signal a = ‸n« * 2 * 3.14159 / 60→.to("rad/s")»',
    'signal a = ‸n« / 60→.to("rev/s")»',
    'signal a = ‸integral((torque * n).to("W"))« / 3600 / 1000→.to("kWh")»',
    'signal a = ‸«v / v * 100→(v / v).to("%")»',
    'signal a = ‸v.to(«"km/hh"→"km/h"»)',
    'signal a = ‸channel("Level").to("km/h", assume: «"mphh"→"mph"»)',
    "event e = v > 30 ‸«[ m/ss ]→[m/s]»",
    'event e = gear in ["D", ‸«"Revers"→"Reverse"»]',
    'event e = ‸channel(["VehicleVelocity", «"Sped"→"Speed"»]) > 1',
  ])("%s", async (marked) => {
    const [before, after] = ["$1", "$2"].map((side) => marked.replace(/«(.*?)→(.*?)»/g, side));
    const result = (await fixed(before)).at(-1);
    expect(result).toBe(after.replace("‸", ""));
    editor.type("report.mda", HEAD + result);
    expect((await editor.diagnostics("report.mda")).filter(({ code }) => code !== "MDA601")).toEqual([]);
  });

  it.each([
    'event e = ‸channel("Speed") / 3.6 > 30 [m/s]',
    'signal a = v / 3.6 { unit: ‸"m/s" }',
    'signal a = ‸(channel("Torque") * channel("Level")).to("kW")',
    "signal a = ‸v /* to m/s */ / 3.6",
    "signal a = ‸v + n",
  ])("is not offered where it could mislead: %s", async (text) => {
    expect(await fixed(text)).toEqual([]);
  });
});

describe("the variable of a list", () => {
  const TEXT = 'param i = 2\nsignal a = [\n  channel("Cell ${‸i}") * i\n  for i in 1..i\n]';

  it("is found, with its uses alone", async () => {
    const placeOf = ({ range: { start } }) => [start.line, start.character];
    expect(placeOf(await ask("definition", TEXT))).toEqual([4, 6]);
    expect((await ask("references", TEXT, { context: { includeDeclaration: false } })).map(placeOf)).toEqual([
      [3, 18],
      [3, 25],
    ]);
  });

  it("is renamed, unless that captures another name", async () => {
    expect(applied(await ask("rename", TEXT, { newName: "k" }))).toBe(
      'param i = 2\nsignal a = [\n  channel("Cell ${k}") * k\n  for k in 1..i\n]',
    );
    const nested = "fn f(a) = [total([‸i + j for i in a]) for j in a]";
    await expect(ask("rename", nested, { newName: "j" })).rejects.toThrow("already in use");
  });

  it("is coloured as a parameter, and a unit as a part of its number", async () => {
    const { data } = await ask("semanticTokens/full", "signal a = [v * 1 [m] for v in cells]");
    const { tokenTypes } = editor.server.capabilities.semanticTokensProvider.legend;
    expect(
      data
        .flatMap((type, index) => (index % 5 === 3 ? tokenTypes[type] : []))
        .slice(5)
        .join(" "),
    ).toBe("parameter operator number number keyword parameter keyword variable");
  });

  it.each([
    "signal a = [\n  v +* i\n  for i in 1..2\n]",
    "signal a = [\n  v + i\n  for i in 1..2",
    "signal a = [\n  v + i\n  for i in\n]",
    "signal a = [v, n",
  ])("in a broken list causes one error, and the loop after it is read: %s", async (broken) => {
    editor.type("report.mda", `${HEAD}${broken}\nfor k in 1..2 { event \`e\${k}\` = v > k }\nevent last = not e2`);
    expect((await editor.diagnostics("report.mda")).map(({ code }) => code)).toEqual(["MDA103"]);
  });
});
