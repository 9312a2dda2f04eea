import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { SourceFile } from "../../src/base/diagnostics/source.js";
import { format } from "../../src/editor/formatter/format.js";
import { stepsOf } from "../../src/language/ir/report.js";
import { analyse } from "../support/analysis.js";
import { mda } from "../support/cli.js";
import { folderWith, ROOT } from "../support/environment.js";
import { rolled } from "../support/random/dice.js";
import { ALL_FORMS, programOf } from "../support/random/programs.js";

const formatted = (text) => format(new SourceFile("report.mda", text));
const LONG = "a_name_that_takes_up_forty_characters_xy";

describe("the style", () => {
  it.each([
    ["spaces", 'signal  a=channel( "x" ,bus:"y", ){unit:"V",}', 'signal a = channel("x", bus: "y") { unit: "V" }'],
    ["signs", "param a=- 1- -b*(- c)\nparam b=-1 .. 2 by 1", "param a = -1 - -b * (-c)\nparam b = -1..2 by 1"],
    ["units", "event e=v>30[m/s]-1   [ kg / h ]*-2 [°C]", "event e = v > 30 [m/s] - 1 [ kg / h ] * -2 [°C]"],
    ["rows of quantities", "param a = [\n-1[m],2[m],\n3[m]]", "param a = [\n  -1 [m], 2 [m],\n  3 [m],\n]"],
    ["a list with `for`", "param a=[-i*(2)for i in-1..2,]", "param a = [-i * (2) for i in -1..2]"],
    [
      "a long list with `for`",
      `signal a = [${LONG} + ${LONG} for i in ${LONG}]`,
      `signal a = [\n  ${LONG} + ${LONG}\n  for i in ${LONG}\n]`,
    ],
    ["a keyword before `for`", "param a = [\nvalues for values in b]", "param a = [\n  values\n  for values in b\n]"],
    ["an opened list with `for`", "param a = [\nr for r in {a:b}.a]", "param a = [\n  r\n  for r in { a: b }.a\n]"],
    [
      "remarks in a list with `for`",
      "param a = [i // what\nfor /* each */ i in b // whence\n]",
      "param a = [\n  i // what\n  for /* each */ i in b // whence\n]",
    ],
    ["words and calls", "event e=not(a)and b in[1]or c . f ( 1 )", "event e = not (a) and b in [1] or c.f(1)"],
    ["keywords as names", "histogram of of-of during(at){}", "histogram of of -of during (at) {}"],
    [
      "summaries",
      "summary s during e{\nby:{k:bin(x,0..4 by 2)}, // why\nmeasures:{n:count(e)},top:3}",
      "summary s during e {\n  by: { k: bin(x, 0..4 by 2) } // why\n  measures: { n: count(e) }\n  top: 3\n}",
    ],
    ["cycles", "rainflow r of-x*2{range_bins:0..4}", "rainflow r of -x * 2 { range_bins: 0..4 }"],
    [
      "verdicts",
      "check c\nfor  each e=always(x>1){threshold:9%}",
      "check c for each e = always(x > 1) { threshold: 9% }",
    ],
    ["a remark before `for each`", "check c // why\nfor each e=f(x)", "check c // why\n  for each e = f(x)"],
    [
      "their words as names",
      "for each in summary{check each for each each=rainflow-each}",
      "for each in summary {\n  check each for each each = rainflow - each\n}",
    ],
    [
      "a signal called summary, at the start of a line",
      `stats s of ${LONG}, ${LONG}, ${LONG.slice(20)}, summary during e {}`,
      `stats s of ${LONG}, ${LONG}, ${LONG.slice(20)},\n  summary during e {}`,
    ],
    ["literals", 'param a = [1_000,1.50E3,"${ n }\\u00e4",`b`]', 'param a = [1_000, 1.50E3, "${ n }\\u00e4", `b`]'],
    ["blocks", 'page 1"T"{for n in 1..2{check c=x}}', 'page 1 "T" {\n  for n in 1..2 {\n    check c = x\n  }\n}'],
    [
      "tests",
      'test "t"{given x=[(0s,1s,2)],expect(x>1)=[]}',
      'test "t" {\n  given x = [(0s, 1s, 2)]\n  expect (x > 1) = []\n}',
    ],
    [
      "blank lines",
      "\n\nparam a = 1\n\n\n\npage 1 {\n\ncheck c = x\n\n}\n\n",
      "param a = 1\n\npage 1 {\n  check c = x\n}",
    ],
    ["a record that was opened", "stats s\n{\na: 1, b: 2 }", "stats s {\n  a: 1\n  b: 2\n}"],
    ["a key that is an operator", "param a = {\nb: 1, or: 2 }", "param a = {\n  b: 1,\n  or: 2\n}"],
    ["rows of numbers", "param a = [\n1,2,\n3,-4]", "param a = [\n  1, 2,\n  3, -4,\n]"],
    ["a chain that was opened", "event e = a and\nb and c", "event e = a\n  and b\n  and c"],
    ["labels", "stats s of a+b,( c ){}\nhistogram h of a+b{}", "stats s of a+b, ( c ) {}\nhistogram h of a + b {}"],
    [
      "long conditions",
      `event e = ${LONG} or ${LONG} and ${LONG} > 1`,
      `event e = ${LONG}\n  or ${LONG} and ${LONG} > 1`,
    ],
    ["long sums", `signal s = ${LONG} + ${LONG} * 2 - ${LONG}`, `signal s = ${LONG} +\n  ${LONG} * 2 -\n  ${LONG}`],
    ["long calls", `signal s = f(${LONG}, ${LONG}, ${LONG})`, `signal s = f(\n  ${LONG},\n  ${LONG},\n  ${LONG},\n)`],
    ["long chains", `signal s = ${LONG}.f(${LONG}).g(${LONG})`, `signal s = ${LONG}\n  .f(${LONG})\n  .g(${LONG})`],
    [
      "long properties",
      `signal s = f(${LONG}, ${LONG}) { a: ${LONG} }`,
      `signal s = f(${LONG}, ${LONG}) {\n  a: ${LONG}\n}`,
    ],
    ["a long remark", `param a = [1, 2]   // ${LONG.repeat(3)}  `, `param a = [1, 2] // ${LONG.repeat(3)}`],
    [
      "remarks in a list",
      "param a = [1 /* a */,/* b */2 // c\n,3\n// d\n]",
      "param a = [\n  1 /* a */, /* b */ 2, // c\n  3,\n  // d\n]",
    ],
    ["a remark before a value", "param a = // why\n1+2", "param a = // why\n  1 + 2"],
    ["only comments", "  // a\n\n\n/* b\n  c */", "// a\n\n/* b\n  c */"],
  ])("sets %s", (_, text, expected) => {
    expect(formatted(text)).toBe(`${expected}\n`);
    expect(formatted(text.replaceAll("\n", "\r\n").concat("\r\n"))).toBe(`${expected}\n`.replaceAll("\n", "\r\n"));
  });
});

/** Nothing but spaces may stand between a number and its unit, so the two count as one token. */
const TOKEN =
  /\d[\d_]*(?:\.\d+)?(?:e[+-]?\d+)? *\[[^\]]*\]|\/\/.*|\/\*[\s\S]*?\*\/|"(?:[^"\\]|\\.)*"|`[^`]*`|@[\w:.+-]+|\d+(?:\.\d+)?(?:e[+-]?\d+)?[\w%]*|[\p{L}\w]+|[<>=!]=|\.\.|\n|\S/gu;
const commentsOf = (text) => text.match(TOKEN).filter((token) => /^\/[/*]/.test(token));

/** The same program with other spaces, and with comments and line ends wherever they change nothing. */
function scrambled(dice, text) {
  const open = [];
  let count = 0;
  const remark = () =>
    dice.pick([`// r${++count}\n`, `/* r${++count} */\n`, `\n// r${++count}\n\n`, `/* r${++count}\n*/`, "\n", "\n\n"]);
  const tokens = text.match(TOKEN);
  const pieces = tokens.map((token, index) => {
    const before = tokens[index - 1] ?? "\n";
    if (before.startsWith("//")) return token;
    const mayBreak =
      /[([]/.test(open.at(-1) ?? "") || /^(\n|[,=+*{]|and|or)$/.test(before) || /^(\n|[.{}]|and|or)$/.test(token);
    if (/^[([{]$/.test(token)) open.push(token);
    if (/^[)\]}]$/.test(token)) open.pop();
    if (mayBreak && dice.chance(6)) return ` ${remark()}${token}`;
    if (dice.chance(2)) return ` /* r${++count} */ ${token}`;
    return dice.pick([" ", " ", "\t", "   ", /^[()[\],:]$/.test(token) ? "" : " "]) + token;
  });
  return pieces.join("");
}

function expectPromisesKept(text, files) {
  const stored = (source) => {
    const { report, diagnostics } = analyse(source, { files });
    expect(diagnostics).toEqual([]);
    return [...stepsOf(report), ...report.reconciliations].map(({ stepId, hash, layoutHash, description }) => [
      stepId,
      hash,
      layoutHash,
      description,
    ]);
  };
  const once = formatted(text);
  expect(commentsOf(once)).toEqual(commentsOf(text).map((comment) => comment.trimEnd()));
  expect(formatted(once)).toBe(once);
  expect(stored(once)).toEqual(stored(text));
}

const sample = (seed, build) => fc.sample(rolled(build), { seed, numRuns: 1 })[0];

describe("the formatter keeps comments and hashes, and changes nothing the second time", () => {
  const names = readdirSync(join(ROOT, "examples")).filter((name) => name.endsWith(".mda"));
  const files = Object.fromEntries(names.map((name) => [name, readFileSync(join(ROOT, "examples", name), "utf8")]));

  it.each(names)("in %s, which is in the style", (name) => {
    expect(formatted(files[name])).toBe(files[name]);
    for (const seed of [1, 2, 3])
      expectPromisesKept(
        sample(seed, (dice) => scrambled(dice, files[name])),
        files,
      );
  });

  it("in random programs", () => {
    const runs = Number(process.env.MDA_RANDOM_RUNS ?? 30);
    for (let seed = 0; seed < runs; seed++) {
      const forms = ALL_FORMS.filter((_, index) => index % 30 === seed % 30);
      const text = sample(seed, (dice) => programOf(dice, { forms, aggregations: 4, depth: 3 }));
      expectPromisesKept(`// ${seed}\n${text}`);
      expectPromisesKept(sample(seed, (dice) => scrambled(dice, `// ${seed}\n${text}`)));
    }
  });
});

describe("mda fmt", () => {
  const [UNTIDY, TIDY] = ['signal ä=channel("😀")\r\n', 'signal ä = channel("😀")\r\n'];

  it("lists with --check, and otherwise rewrites with the same encoding, permissions and links", async () => {
    const encodings = {
      "bom.mda": (text) => Buffer.from(`\ufeff${text}`),
      "plain.mda": (text) => Buffer.from(text),
      "target.txt": (text) => Buffer.from(text),
      "wide.mda": (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
      "wider.mda": (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
    };
    const filesOf = (text) =>
      Object.fromEntries(Object.entries(encodings).map(([name, encode]) => [name, encode(text)]));
    const cwd = folderWith({ ...filesOf(UNTIDY), "empty.mda": "" });
    const onDisk = () =>
      Object.fromEntries(Object.keys(encodings).map((name) => [name, readFileSync(join(cwd, name))]));
    symlinkSync("target.txt", join(cwd, "link.mda"));
    chmodSync(join(cwd, "plain.mda"), 0o640);

    const stdout = "bom.mda\nlink.mda\nplain.mda\nwide.mda\nwider.mda\n5 files would change, 1 already formatted\n";
    expect(await mda(["fmt", "--check"], { cwd })).toEqual({ status: 1, stdout, stderr: "" });
    expect(onDisk()).toEqual(filesOf(UNTIDY));
    expect((await mda(["fmt"], { cwd })).status).toBe(0);
    expect(onDisk()).toEqual(filesOf(TIDY));
    expect([statSync(join(cwd, "plain.mda")).mode & 0o777, lstatSync(join(cwd, "link.mda")).isSymbolicLink()]).toEqual([
      0o640,
      true,
    ]);
    expect(readdirSync(cwd)).toHaveLength(7);
    expect((await mda(["fmt", "--check"], { cwd })).status).toBe(0);
  });

  it("leaves files with errors alone, and goes on with the others", async () => {
    const faulty = {
      "a.mda": `${UNTIDY}event e=(`,
      "b.mda": `${UNTIDY}event e=nope`,
      "c.mda": `${UNTIDY}event e=ä>1 & ä<2`,
    };
    const cwd = folderWith({ ...faulty, "d.mda": UNTIDY });
    const { status, stdout, stderr } = await mda(["fmt"], { cwd });
    expect([status, stderr.match(/MDA\d+/g)]).toEqual([1, ["MDA103", "MDA201", "MDA104"]]);
    expect(stdout).toBe("d.mda\n1 file changed, 0 already formatted, 3 left alone because of errors\n");
    for (const [name, text] of Object.entries({ ...faulty, "d.mda": TIDY }))
      expect(readFileSync(join(cwd, name), "utf8")).toBe(text);
  });
});
