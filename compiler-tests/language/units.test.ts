import { describe, expect, it } from "vitest";
import { unitNamed } from "../../src/base/units/spelling.js";
import { conversionFrom } from "../../src/base/units/stored.js";
import { BUILTINS } from "../../src/language/library/library.js";
import { UNIT_RULES } from "../../src/language/library/unit-rules.js";
import { conversionFactors } from "../../src/language/lint/conversion-factors.js";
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
    ["hot - 80", "K"],
    ["load * 50%", "%"],
    ["duration() * 1 [s]", "s"],
    ["duration() / 3600 * 1 [h]", "h"],
    ['(duration(speed > 3) / duration()).to("%")', "%"],
    ['(count(speed > 3) / duration()).to("1/h")', "1/h"],
    ['greatest(0 [K], hot - cold).to("°F")', "Δ°F"],
    ['(5 [K] + (hot - cold)).to("°C")', "Δ°C"],
    ["hot - greatest(273.15 [K], cold)", "K"],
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
    ["mod(25 [°C], 10 [K])", "5 [°C]"],
    ["212 [°F] - 32", "100 [K]"],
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
    ['hot.to("K") + cold', /add °F .* to K/, /ΔK/],
    ['(1 / 20ms.to("s")).to("rpm")', /1\/s .* to rpm/, /rev\/s/],
    ['(torque * rpm / 50 [Hz]).to("Nm")', /to Nm/, /rev\/s/],
    ['channel("T").to("N·m") * 50 [Hz]', /N·m .* by Hz/, /rpm/],
    ['integral(plain * 1 [Hz]).to("rev")', /to rev/, /rev/],
    ['integral(rpm).to("count")', /to count/, /rev/],
    ['-40 [°C].to("°F")', /negate/, /./],
    ["least(plain, 30 [m/s])", /no unit/, /\.to/],
    ["plain + 1 [m/s]", /no unit/, /\.to/],
    ["integral(speed) / (duration() / 3600)", /not known/, /duration\(\)\.to/],
    ['(duration(unit: min) + 30s).to("s")', /plain number/, /duration\(\)\.to/],
    ['(duration(unit: ms) + duration()).to("s")', /plain number/, /duration\(\)\.to/],
    ['speed { unit: "kg" }', /km\/h as kg/, /./],
    ["exp(speed)", /km\/h/, /./],
    ["plain > 30 [m/s]", /m\/s, and a value that has no unit/, /\.to\("m\/s"\)/],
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
      ["5 [K]", "9 [°F]"],
    ])
      expect(analyse(`param p = ${declared}`, { params: { p } }).diagnostics).toHaveLength(1);
  });

  it("refuses a `values_unit` that names another unit", () => {
    expect(problemIn('stats s of speed { statistics: [max, count], values_unit: "mph" }').code).toBe("MDA218");
    expect(problemIn('stats s of speed, rpm { statistics: [max], values_unit: "kph" }')).toBeUndefined();
  });

  it("converts the constants that stand for a quantity's values", () => {
    expect(termOf('states(speed, [30 [m/s]], ["a"])').hash).toBe(termOf('states(speed, [108], ["a"])').hash);
    expect(termOf("lookup(load, [0%, 100%], [1, 2])").hash).toBe(termOf("lookup(load, [0, 100], [1, 2])").hash);
    const { report } = analyse(`${SIGNALS}histogram h of load.to("1") { bins: [0%, 50%, 100%] }`);
    expect(report.definitions[0].axes[0].edges).toEqual([0, 0.5, 1]);
  });

  it("does not guess at a stored unit", () => {
    const factor = (stored, wanted) => {
      const conversion = conversionFrom(stored, unitNamed(wanted));
      return conversion && conversion.times / conversion.over;
    };
    expect([factor("Grad", "deg"), factor("MV", "V"), factor("MA", "A")]).toEqual([undefined, undefined, undefined]);
    expect([
      factor("KM/H", "km/h"),
      factor("1/MIN", "rpm"),
      factor("deg.C", "°C"),
      factor("ms^-2", "m/s²"),
      factor("GWh", "MWh"),
    ]).toEqual([1, 1, 1, 1, 1000]);
  });

  it("warns of an angle or a percentage that is converted by hand", () => {
    const suspects = [
      'sin(channel("a").to("deg") * pi / 180)',
      "torque * rpm * 2 * pi / 60",
      "speed * load / 100",
      "1 - load",
      "100 * (speed / 108 [km/h])",
    ];
    for (const expression of suspects)
      expect(conversionFactors(analyse(`${SIGNALS}signal s = ${expression}`)), expression).not.toEqual([]);
    expect(conversionFactors(analyse(`${SIGNALS}signal s = speed * (100% - load) * 2`))).toEqual([]);
  });

  it("reports a channel that is read as it is stored where that happens", () => {
    const { report } = analyse('signal a = channel("v").to("m")\nsignal b = channel("v")');
    expect(report.channels.map(({ span }) => span.start)).toEqual([11, 43]);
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
