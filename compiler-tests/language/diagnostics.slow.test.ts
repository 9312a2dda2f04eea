import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { renderDiagnostic } from "../../src/index.js";
import { BUILTINS } from "../../src/language/library/library.js";
import { analyse, SIGNALS } from "../support/analysis.js";

/** The one diagnostic of a text in which «» marks where it must point. */
function diagnose(marked, options) {
  const lines = (SIGNALS + marked).split("\n");
  const line = lines.findIndex((text) => text.includes("«"));
  const { diagnostics } = analyse(lines.join("\n").replace(/[«»]/g, ""), options);
  expect(diagnostics).toHaveLength(1);
  const [{ code, message, fix, position }] = diagnostics;
  expect(position).toMatchObject({
    line: line + 1,
    column: lines[line].indexOf("«") + 1,
    end_column: lines[line].indexOf("»"),
  });
  return `${code} ${message} ${fix}`;
}

describe("a mistake gets one coded message that names the fix", () => {
  it.each([
    ["event e = «rmp» > 1", /^MDA201 .*`rmp`.*Did you mean `rpm`/],
    ["event e = rpm.«rolling_average»(1s) > 1", /^MDA201 .*tumbling_mean/],
    ["event e = (rpm > 1).«filter»(1s)", /^MDA201 .*min_duration/],
    ["fn f(x) = x + «y»", /^MDA201 /],
    ["stats s of rpm { statistics: [«meen»] }", /^MDA201 .*`mean`/],
    ["event e = rpm > 1 «&» speed > 1", /^MDA104 .*`and`/],
    ["signal s = rpm «%» 2", /^MDA104 .*mod\(a, b\)/],
    ["event e = 1 < rpm «<» 2", /^MDA103 .*a < x and x < b/],
    ["event e = rpm «=» 2", /^MDA103 .*`==`/],
    ["«evnt» e = rpm > 2", /^MDA103 .*`event`/],
    ["signal «in» = rpm", /^MDA103 .*backquotes/],
    ["event e = windows(«5m»)", /^MDA102 .*min/],
    ["param p = «@2025-02-30»", /^MDA102 /],
    ["event e = min_duration(rpm > 1, «2»)", /^MDA202 .*a duration.*`2s`/],
    ["event e = «rpm»", /^MDA202 .*a signal.*x > 0/],
    ["event e = «rpm» and speed > 1", /^MDA202 .*x > 0/],
    ['event e = «rpm > "high"»', /^MDA202 .*a signal and a string/],
    ["event e = «rpm > 50%»", /^MDA202 .*plain number/],
    ["histogram h of «rpm > 1» { bins: [0, 1] }", /^MDA202 .*if\(c, 1, 0\)/],
    ["histogram h of rpm during «speed > 1» { bins: [0, 1] }", /^MDA202 .*event e = speed > 1/],
    ["event e = rpm > 1\nvalues v of rpm at «e»", /^MDA202 .*start_points/],
    ["stats s { measures: { m: «rpm» } }", /^MDA202 .*mean/],
    ["containers where «rpm > 1»", /^MDA202 /],
    ["histogram h of rpm { bins: «[0, 2, 1]» }", /^MDA208 .*1 follows 2.*Sort/],
    ["histogram h of rpm { bins: «0..10 by 3» }", /^MDA207 .*does not divide/],
    ["histogram h of rpm { «bin»: [0, 1] }", /^MDA206 .*`bins`/],
    ["histogram «h» of rpm", /^MDA206 .*bins/],
    ["signal a = b + 1\nsignal b = «a» + 1", /^MDA204 .*a → b → a.*previous/],
    ["fn f(x) = «f(x)»\nsignal s = f(rpm)", /^MDA204 /],
    ['signal «rpm» = channel("x")', /^MDA203 .*report.mda:1/],
    ["for n in 1..2 { event «e» = rpm > n }", /^MDA203 .*\$\{n\}/],
    ["stats s of rpm, «rpm» { statistics: [min] }", /^MDA203 .*label/],
    ["stats s of rpm { statistics: [min] }\nhistogram «s» of rpm { bins: [0, 1] }", /^MDA203 /],
    ["event plumless = rpm > 1\nevent «buckeroo» = rpm > 2", /^MDA210 /],
    ["signal s = diff(rpm, «speed»)", /^MDA205 .*diff\(x\)/],
    ["event e = «windows(0s)»", /^MDA207 /],
    ["event e = «windows(500ns)»", /^MDA207 .*microseconds/],
    ['import «"./nowhere.mda"»\nevent e = from_there > 1', /^MDA209 .*nowhere.mda/],
    ["signal a = rpm «+»\nevent e = a > 1", /^MDA103 /],
  ])("%j", (marked, expected) => {
    expect(diagnose(marked)).toMatch(expected);
  });

  it("is rendered with its line underlined", () => {
    const [diagnostic] = analyse(`${SIGNALS}event e =\t"😀" == rmp`).diagnostics;
    expect(renderDiagnostic(diagnostic).split("\n")).toEqual([
      "error[MDA201]: Unknown name `rmp`.",
      " --> report.mda:3:19",
      '3 | event e =\t"😀" == rmp',
      "  |          \t       ^^^",
      "  help: Did you mean `rpm`?",
    ]);
  });
});

describe("names", () => {
  const steps = (text, options) => {
    const { report, diagnostics } = analyse(text, options);
    expect(diagnostics).toEqual([]);
    return report.definitions.map(({ stepId }) => stepId).sort();
  };
  const files = {
    "lib/a.mda": `${SIGNALS}param top = 1\nfn high(x) = x > top\nevent used = high(rpm)\nevent unused = rpm > 2\nstats s of rpm { statistics: [min] }`,
  };

  it("come from an import, whose events are written only if used here", () => {
    expect(steps('import "./lib/a.mda"\nstats t of speed during used { statistics: [max] }', { files })).toEqual([
      "event:used",
      "stats:t",
    ]);
    expect(
      steps('import "lib/a.mda" as a\nevent e = a.high(a.speed) and a.used', { files, params: { "a.top": "5" } }),
    ).toEqual(["event:a.used", "event:e"]);
  });

  it("may not form a cycle of imports", () => {
    const { diagnostics } = analyse('import "b.mda"', { files: { "b.mda": 'import "report.mda"' } });
    expect(diagnostics).toMatchObject([{ code: "MDA204", position: { file: "b.mda" } }]);
  });

  it("hide built-ins, but a value does not hide a function", () => {
    expect(steps(`${SIGNALS}signal min = rpm\nfn abs(a, b) = a > b\nevent e = abs(min, min(min))`)).toEqual([
      "event:e",
    ]);
  });

  it("may be used before their declaration, in loops too", () => {
    expect(steps(`for n in 1..last { event \`e_\${n * 10}\` = rpm > n }\nparam last = 2\n${SIGNALS}`)).toEqual([
      "event:e_10",
      "event:e_20",
    ]);
  });
});

describe("limits", () => {
  const doubling = Array.from({ length: 40 }, (_, n) => `fn f${n + 1}(x) = least(f${n}(x), f${n}(x))`).join("\n");
  it.each([
    ["file size", `// ${"x".repeat(5_000_000)}`],
    ["brackets", `signal s = ${"(".repeat(5000)}rpm${")".repeat(5000)}`],
    ["prefixes", `signal s = ${"-".repeat(50_000)}rpm`],
    ["a sum", `signal s = rpm${" + speed".repeat(20_000)}`],
    [
      "a chain of signals",
      Array.from({ length: 5000 }, (_, n) => `signal s${5000 - n} = s${4999 - n} + 1`)
        .join("\n")
        .concat("\nsignal s0 = rpm"),
    ],
    ["functions that double", `fn f0(x) = x\n${doubling}\nsignal s = f40(rpm)`],
    ["empty loops", "for a in 1..100000 { for b in 1..100000 { } }"],
    ["declarations", "for a in 1..300 { for b in 1..300 { param `p${a}_${b}` = 1 } }"],
    ["a range", "param p = 0..1 by 1e-300"],
    ["bins", "histogram h of rpm, speed { x_bins: 0..2000, y_bins: 0..2000 }"],
  ])("refuse too much: %s", (_, text) => {
    const codes = analyse(SIGNALS + text).diagnostics.map(({ code }) => code);
    expect(new Set(codes)).toEqual(new Set(["MDA214"]));
  });
});

describe("any text gives only diagnostics", () => {
  const survives = (text) => {
    for (const diagnostic of analyse(SIGNALS + text).diagnostics)
      expect(renderDiagnostic(diagnostic)).toMatch(/^(error|warning)\[MDA\d{3}\]: \S/);
  };

  it("as a soup of tokens", () => {
    const words =
      "signal event histogram stats values check param fn for in page test given expect import as containers where of during at by and or not";
    const rest =
      '( ) [ ] { } , : = == > + - * / .. . % & \n \n \n rpm speed e tag 0 1.5 5s 5% inf null true "a" "${ ` @2025-01-01 /* // 😀 bins __proto__';
    const token = fc.constantFrom(...`${words} ${rest}`.split(" "));
    fc.assert(
      fc.property(fc.array(token, { maxLength: 40, size: "max" }), (tokens) => survives(tokens.join(" "))),
      { seed: 1, numRuns: 2000 },
    );
  });

  it("as well-formed calls with the wrong arguments", () => {
    const atoms =
      'rpm;rpm > 1;container;changes(rpm);point_channel("p");point_channel("t", type: string);mean(rpm);tag.a;0;-1;inf;1e308;2s;-1s;5%;"a";true;null;@2025-01-01;[];[1, 2];["a"];(1, 2);{ a: 1 }';
    const names = [...BUILTINS.keys()];
    const { expression } = fc.letrec((tie) => ({
      expression: fc.oneof({ maxDepth: 3 }, fc.constantFrom(...atoms.split(";")), tie("call"), tie("operation")),
      call: fc
        .tuple(
          fc.constantFrom(...names.filter((name) => /^\w+$/.test(name))),
          fc.array(tie("expression"), { maxLength: 3 }),
        )
        .map(([name, args]) => `\`${name}\`(${args})`),
      operation: fc
        .tuple(tie("expression"), fc.constantFrom(..."+ - * / > <= == != in and or ..".split(" ")), tie("expression"))
        .map(([a, operator, b]) => `(${a}) ${operator} (${b})`),
    }));
    const frames = [
      "signal s = #",
      "signal s = # { persist: true }",
      "event e = #",
      "check c = #",
      "containers where #",
      "param p = #",
      "for n in # { }",
      "histogram h of # { bins: [0, 1] }",
      "histogram h of rpm { bins: # }",
      "histogram h of rpm { bins: [0, 1], weight: # }",
      "stats s of # { statistics: [count] }",
      "stats s of rpm { statistics: # }",
      "stats s { measures: { m: # } }",
    ];
    fc.assert(
      fc.property(fc.constantFrom(...frames), expression, (frame, text) => survives(frame.replace("#", () => text))),
      { seed: 2, numRuns: 8000 },
    );
  });
});
