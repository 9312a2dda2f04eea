import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { SourceFile } from "../../src/base/diagnostics/source.js";
import { Analysis } from "../../src/language/analysis/analyse.js";
import { tracksOf } from "../../src/language/definitions/kinds.js";
import { stepsOf } from "../../src/language/ir/report.js";
import { Library } from "../../src/language/library/library.js";
import { parse } from "../../src/language/syntax/parse.js";
import { reparse } from "../../src/language/syntax/reparse.js";
import { analyse } from "../support/analysis.js";
import { ROOT } from "../support/environment.js";
import { rolled } from "../support/random/dice.js";
import { ALL_FORMS, programOf } from "../support/random/programs.js";

const INSERTS = [
  ...'(){}[]"`.,=#a1 ',
  "\n",
  "\r\n",
  "/*",
  "*/",
  "//",
  "/// d\n",
  " and ",
  "page 1 {",
  "\nsignal ",
  "\nstats s\n",
  "${",
  "",
];
const UNITS_AND_LISTS = `param low = 3 [V]
signal cells = [
  channel("Cell \${i}")
  for i in 1..96
]
for n in [1, 2] {
  signal \`near\${n}\` = [
    c - n
    for c in cells
  ]
}
event fast = v > 30 [m/s]
param rows = [r
for r in { a: [1] }.a]
for n in rows { check c = v < 9 [km/h] }
param high = 4 [V]
`;
const RUNS = Number(process.env.MDA_RANDOM_RUNS ?? 30);

describe("what an editor keeps from edit to edit changes no result:", () => {
  it.each([
    ["the manual's example", /```mda\n(.*?)```/s.exec(readFileSync(join(ROOT, "docs/language.md"), "utf8"))[1]],
    ["units and lists", UNITS_AND_LISTS],
  ])("the tree of %s", (_, original) => {
    const edits = rolled((dice) =>
      dice.several(1, 4, () => [
        dice.between(0, original.length),
        dice.pick([0, 0, 0, 1, 1, 5, 40]),
        dice.pick(INSERTS),
      ]),
    );
    const shown = (parsed, source) =>
      JSON.stringify(parsed, (key, value) =>
        key === "source" ? value === source : typeof value === "bigint" ? String(value) : value,
      );
    for (const changes of fc.sample(edits, { seed: 9, numRuns: 10 * RUNS })) {
      let source = new SourceFile("a.mda", original);
      let parsed = parse(source);
      for (const change of [...changes, undefined]) {
        const [start, length, insert] = change ?? [0, source.text.length, original];
        const next = new SourceFile("a.mda", source.text.slice(0, start) + insert + source.text.slice(start + length));
        [source, parsed] = [next, reparse(next, source, parsed)];
        expect(shown(parsed, source), source.text).toBe(shown(parse(source), source));
      }
    }
  });

  it("the library", () => {
    const library = new Library(1e6);
    const summary = ({ report, diagnostics }) => [
      diagnostics,
      stepsOf(report).map(({ stepId, hash, id, layoutHash, parts }) => [stepId, hash, id, layoutHash, parts]),
      report.definitions.map((definition) => [definition.kind, tracksOf(definition).length]),
    ];
    for (let seed = 0; seed < RUNS / 3; seed++) {
      const forms = ALL_FORMS.filter((_, index) => index % 10 === seed % 10);
      const [text] = fc.sample(
        rolled((dice) => programOf(dice, { forms, aggregations: 6, depth: 2 })),
        { seed, numRuns: 1 },
      );
      // These settings enter every hash.
      for (const config of [{}, { query_engine: { data_type: "RAW" } }]) {
        const fresh = analyse(text, { config });
        expect(summary(new Analysis({ ...fresh.input, library }))).toEqual(summary(fresh));
      }
    }
  });
});
