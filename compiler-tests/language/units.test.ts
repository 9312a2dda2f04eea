import { describe, expect, it } from "vitest";
import { BUILTINS } from "../../src/language/library/library.js";
import { UNIT_RULES } from "../../src/language/library/unit-rules.js";
import { analyse } from "../support/analysis.js";

const SIGNALS = `
signal speed = channel("Speed").to("km/h")
signal hot = channel("Oil").to("°C")
signal cold = channel("Air").to("°F")
signal torque = channel("Torque").to("Nm")
signal rpm = channel("Engine").to("rpm")
signal load = channel("Load").to("%")
signal plain = channel("Plain")
signal gear = states(channel("Gear"))
`;

function termOf(expression, options) {
  const { diagnostics, report } = analyse(`${SIGNALS}signal s = ${expression}`, options);
  expect(diagnostics).toEqual([]);
  return report.signals.find(({ name }) => name === "s").term;
}

const problemIn = (text, options) => analyse(SIGNALS + text, options).diagnostics[0];
const paramOf = (text, params) => analyse(`param p = ${text}`, { params }).report.params.p;

describe("units", () => {
  it.each([
    ["speed + 1 [m/s]", "km/h"],
    ["2 * speed", "km/h"],
    ["integral(speed) / duration()", "km/h"],
    ["rate(speed, 1s)", "km/(h·s)"],
    ["speed / mean(speed)", "1"],
    ["speed * load", "km/h"],
    ["least(load, 80%)", "%"],
    ["sqrt(pow(speed, 2))", "km/h"],
    ["hot - cold", "K"],
    ["std(cold)", "K"],
    ["5 [K] + hot", "°C"],
    ["average([hot, cold])", "°C"],
    ["plain * 1 [bar]", "bar"],
    ['duration(speed > 3).to("min")', "min"],
    ["per(speed > 3, max(torque))", "Nm"],
    ["hold(speed, 2 [min])", "km/h"],
    ["count(speed)", undefined],
    ["duration() / 3600", undefined],
  ])("gives %s the unit %s", (expression, unit) => {
    expect(termOf(expression).type.unit?.text).toBe(unit);
  });

  it.each([
    ['(30 [m/s]).to("km/h")', "108 [km/h]"],
    ['(-40 [°F]).to("°C")', "-40 [°C]"],
    ['(30 [°C] - 20 [°C]).to("°F")', "18 [Δ°F]"],
    ["20 [°C] + 9 [Δ°F]", "25 [°C]"],
    ['(60 [rpm]).to("rev/s")', "1 [rev/s]"],
    ['(2 [kW] * 30min).to("kWh")', "1 [kWh]"],
    ["1 [km] + 500 [m]", "1.5 [km]"],
    ["sin(90 [deg])", "1"],
    ["0..1 [km] by 500 [m]", "[0 [km], 0.5 [km], 1 [km]]"],
    ["[i * i for i in 1..3]", "[1, 4, 9]"],
    ["position_of_greatest([1 [km], 1 [mi], 1609.344 [m]])", "2"],
  ])("works %s out as %s", (expression, value) => {
    expect(paramOf(expression)).toBe(value);
  });

  it.each([
    ["speed + hot", /add °C .* to km\/h/, /like km\/h/],
    ['speed.to("m")', /convert km\/h .* to m /, /integral/],
    ["hot + cold", /add °F .* to °C/, /average/],
    ["hot * 2", /multiply a temperature in °C/, /to\("K"\)/],
    ["integral(hot)", /°C/, /to\("K"\)/],
    ['rpm.to("Hz")', /rpm .* to Hz/, /rev\/s/],
    ["exp(speed)", /km\/h/, /./],
    ["plain > 30 [m/s]", /m\/s with a value that has no unit/, /\.to\("m\/s"\)/],
    ['(plain * 2).to("m")', /no unit/, /1 \[m\]/],
    ["hot - cold > hot", /difference/, /Subtract/],
    ['channel("x").to("m", assume: "s")', /assume s .* in m /, /recorded/],
    ['speed { unit: "mph" }', /km\/h as mph/, /to\("mph"\)/],
  ])("refuses %s, and names the units and the fix", (expression, message, fix) => {
    expect(problemIn(`signal s = ${expression}`)).toMatchObject({
      code: "MDA218",
      message: expect.stringMatching(message),
      fix: expect.stringMatching(fix),
    });
  });

  it("refuses a unit that it does not know, and units on bins of a plain value", () => {
    expect(problemIn("signal s = speed > 3 [mpph]")).toMatchObject({
      code: "MDA217",
      fix: expect.stringMatching(/mph/),
    });
    expect(problemIn("histogram h of plain { bins: 0..10 [m] }").code).toBe("MDA218");
  });

  it("reads a param's value in the unit of its default", () => {
    expect(paramOf("30 [m/s]", { p: "25" })).toBe("25 [m/s]");
    expect(paramOf("30 [m/s]", { p: "36 [km/h]" })).toBe("10 [m/s]");
    for (const [declared, p] of [
      ["30 [m/s]", "3 [kg]"],
      ["30", "3 [kg]"],
    ])
      expect(analyse(`param p = ${declared}`, { params: { p } }).diagnostics).toHaveLength(1);
  });

  it("hashes what is computed, and not how a unit is spelled", () => {
    expect(termOf("speed > 30 [m/s]").hash).toBe(termOf('channel("Speed").to("kph") > 108').hash);
    expect(termOf("speed").hash).not.toBe(termOf('channel("Speed").to("mph")').hash);
    expect(termOf("speed").hash).not.toBe(termOf('channel("Speed").to("km/h", assume: "mph")').hash);
  });

  it("has a rule for every built-in that takes a signal of numbers", () => {
    const takesSignal = ({ parameters }) =>
      parameters.some(({ accepts }) =>
        accepts.some(({ shape, element }) => shape === "signal" && element === "number"),
      );
    const lacking = [...BUILTINS.values()].filter(
      (each) => takesSignal(each) && !each.readsUnits && !UNIT_RULES.has(each.name),
    );
    expect(lacking.map(({ name }) => name)).toEqual([]);
    expect([...UNIT_RULES.keys()].filter((name) => !BUILTINS.has(name))).toEqual([]);
  });
});

describe("states and lists", () => {
  it.each([
    ['gear > "D"', /no order/],
    ["gear == 3", /Cannot compare a text signal and a number/],
    ["mean(gear)", /this is a text signal/],
    ['if(speed > 1, "a", 2)', /does not mix/],
    ["states(speed * 2)", /needs `values` and `labels`/],
    ['states(plain, [1, 1], ["a", "b"])', /twice/],
    ["gear { persist: true }", /this is a text signal/],
    ["least([])", /empty/],
    ["channel([])", /one string or more/],
    ["[plain for i in 3]", /must be a list/],
    ["[plain for i in 1..3, plain]", /nothing else/],
  ])("refuses %s", (expression, message) => {
    expect(problemIn(`signal s = ${expression}`).message).toMatch(message);
  });

  it("reads a list with `for` across lines, and inside a function", () => {
    const source = "fn scaled(xs) = [\n  x * 2\n  for x in xs\n]\nparam p = total(scaled(1..3))";
    expect(analyse(source).report.params.p).toBe("12");
  });

  it("gives a list the hash of its items written out", () => {
    expect(termOf('least([channel("c${i}") for i in 1..2])').hash).toBe(
      termOf('least(channel("c2"), channel("c1"))').hash,
    );
  });
});
