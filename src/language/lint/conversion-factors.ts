import { contains, type Span, textOf } from "../../base/diagnostics/source.js";
import { at, groupBy, unique } from "../../base/support/collections.js";
import { commonUnits } from "../../base/units/common.js";
import { confusesTurns, conversionOf } from "../../base/units/conversion.js";
import { hasOffset, haveSameDimension, isDimensionless, type Unit } from "../../base/units/unit.js";
import type { Analysis } from "../analysis/analyse.js";
import type { Application } from "../analysis/evaluator.js";
import type { Term } from "../ir/term.js";
import { unitOf } from "../library/implied-units.js";
import { type Finding, foundAt, type Repair } from "./finding.js";
import { convertedText, expressionAt } from "./rewriting.js";

// A plain number changes a quantity's value but not its unit, so `speed / 3.6` is still shown, and converted, as km/h.

/** Factors that are hardly ever anything but a conversion, even where they lead to no unit that could be named. */
const USUAL_FACTORS = [3.6, 60, 1000, 3600, 9549, 60_000, 1e6, 3.6e6];
/** People write 9550 for 9549.3, and 1.61 for 1.609344. */
const TOLERANCE = 5e-4;
const ZERO_CELSIUS = 273.15;
const ROUNDING = ["round", "floor", "ceil"];

const isNear = (a: number, b: number): boolean => Math.abs(a / b - 1) < TOLERANCE;
const isEither = (factor: number, size: number): boolean => isNear(factor, size) || isNear(factor, 1 / size);
const plainNumber = ({ constant, type }: Term): number | undefined =>
  typeof constant === "number" && type.element === "number" && !type.unit ? constant : undefined;

/** An operator that combines a value in `unit` with a plain constant. */
interface Step {
  readonly application: Application;
  /** The position of the value among the operands. */
  readonly side: number;
  readonly unit: Unit;
  readonly number: number;
  /** The step that gave the value, as in `x / 3600 / 1000`. */
  readonly inner: Step | undefined;
}

/** The steps from `first` to `last` convert, to `target` if that is known. */
interface Conversion {
  readonly first: Step;
  readonly last: Step;
  readonly target: string | undefined;
}

export function conversionFactors(analysis: Analysis): Finding[] {
  const steps = stepsIn(analysis.applications);
  const covered = new Set<Step>();
  const findings = steps.toReversed().flatMap((step) => {
    const conversion = covered.has(step) ? undefined : conversionEndingIn(step);
    if (!conversion) return [];
    for (let each: Step | undefined = step; each && each !== conversion.first.inner; each = each.inner)
      covered.add(each);
    return [findingOf(analysis, conversion)];
  });
  return [...findings.reverse(), ...percentagesByHand(analysis.applications)];
}

/** `speed * load / 100` and `1 - load` treat a percentage as its bare number, but its unit has been taken into account. */
function percentagesByHand(applications: readonly Application[]): Finding[] {
  const isPercentage = ({ type }: Term): boolean => type.unit?.text === "%";
  const scaled = applications.filter(
    ({ name, args }) => ["*", "/"].includes(name) && args.every(({ type }) => type.unit) && args.some(isPercentage),
  );
  const keys = new Set(scaled.map(({ result }) => result.key));
  return applications.flatMap((application) => {
    const { name, args } = application;
    const has = (number: number): boolean => args.some((arg) => plainNumber(arg) === number);
    if (["*", "/"].includes(name) && has(100) && args.some(({ key }) => keys.has(key))) {
      const message = "A percentage counts as its fraction already, so this scales by 100 a second time.";
      return [foundAt(application, "conversionByFactor", message, "Leave the 100 out.")];
    }
    if (!["+", "-"].includes(name) || plainNumber(at(args, 0)) !== 1 || !args.some(isPercentage)) return [];
    return [
      foundAt(
        application,
        "conversionByFactor",
        "Beside a percentage, this 1 is read as 1%.",
        "Write `100%` for the whole, or `1%` if you mean that.",
      ),
    ];
  });
}

/** One for each place, the inner ones first. */
function stepsIn(applications: readonly Application[]): Step[] {
  const withQuantities = applications.filter(({ args }) => args.some(({ type }) => type.unit));
  if (withQuantities.length === 0) return [];
  const besideQuantities = new Set(withQuantities.flatMap(({ args }) => args.map(({ key }) => key)));
  const rounded = groupBy(
    applications.filter(({ name }) => ROUNDING.includes(name)),
    ({ result }) => result.key,
  );
  const byResult = new Map<string, Step>();
  const [steps, digits] = [[] as Step[], new Set<Step>()];
  for (const application of applications) {
    const { name, args, result, span } = application;
    if (!["*", "/", "+", "-"].includes(name)) continue;
    const side = plainNumber(at(args, 1)) === undefined ? 1 : 0;
    const [value, number] = [at(args, side), plainNumber(at(args, 1 - side))];
    // `duration() / 3600` is a plain number, which misleads only where it is compared with a quantity, or added to one.
    const isImplied = value.constant === undefined && besideQuantities.has(result.key);
    const unit = value.type.unit ?? (isImplied ? unitOf(value) : undefined);
    if (!unit || number === undefined) continue;
    const earlier = byResult.get(value.key);
    const inner = earlier && contains(span, earlier.application.span) ? earlier : undefined;
    const step = { application, side, unit, number, inner };
    steps.push(step);
    byResult.set(result.key, step);
    // `round(x * 1000) / 1000` keeps three decimals, and the unit.
    const scaled = name === "/" ? byResult.get(rounded.get(value.key)?.[0]?.args[0]?.key ?? "") : undefined;
    if (scaled?.application.name === "*" && scaled.number === number) digits.add(step).add(scaled);
  }
  const keyOf = ({ source, start, end }: Span): string => `${start} ${end} ${source.path}`;
  const places = groupBy(steps, ({ application: { span, call } }) => keyOf(span) + (call ? keyOf(call.span) : ""));
  // A loop's variable may pass through 60 by chance.
  return [...places.values()]
    .filter((same) => unique(same.map(({ number }) => number)).length === 1)
    .map((same) => at(same, 0))
    .filter((step) => !digits.has(step));
}

function factorOf({ application: { name }, side, number }: Step): number | undefined {
  return name === "*" ? number : name === "/" && side === 0 ? 1 / number : undefined;
}

function conversionEndingIn(last: Step): Conversion | undefined {
  const { application, unit, number, side } = last;
  if (application.name === "+" || application.name === "-") {
    const [from, target] = application.name === "+" ? ["°C", "K"] : ["K", "°C"];
    const isShift = number === ZERO_CELSIUS && unit.text === from && (side === 0 || application.name === "+");
    return isShift && unit.temperature !== "difference" ? { first: last, last, target } : undefined;
  }
  let longest: Conversion | undefined;
  let product = 1;
  for (let first: Step | undefined = last; first; first = first.inner) {
    const factor = factorOf(first);
    if (factor === undefined) break;
    product *= factor;
    const target = unitAfter(first.unit, product);
    if (target) longest = { first, last, target };
  }
  const isUsual = [...USUAL_FACTORS, ...factorsWithin(unit)].some((usual) => isEither(number, usual));
  return longest ?? (isUsual ? { first: last, last, target: undefined } : undefined);
}

/** The factors by which people convert an angle or a ratio, both of which mda converts by itself. */
function factorsWithin(unit: Unit): number[] {
  const hasPercent = isDimensionless(unit) && unit.angle === 0;
  return [
    ...(unit.angle !== 0 ? [Math.PI, 2 * Math.PI, 180, Math.PI / 180, Math.PI / 30] : []),
    ...(hasPercent ? [100] : []),
  ];
}

/** The unit in which a value is after it has been multiplied by the factor. */
function unitAfter(own: Unit, factor: number): string | undefined {
  // A tenth or a few per cent of something are more often meant than another unit.
  if (isEither(factor, 10) || (factor > 0.8 && factor < 1.25) || own.temperature) return undefined;
  return commonUnits().find((unit) => {
    if (!haveSameDimension(own, unit) || hasOffset(unit) || confusesTurns(own, unit)) return false;
    // A product with an angle loses it, as a power does. Nothing else gains or loses one.
    const keepsAngle =
      unit.angle === own.angle || (unit.angle === 0 && !isDimensionless(unit) && !unit.countsRepetitions);
    const { times, over } = conversionOf(own, unit);
    return keepsAngle && isNear(factor, times / over);
  })?.text;
}

function findingOf(analysis: Analysis, conversion: Conversion): Finding {
  const { last, target } = conversion;
  const { application } = last;
  const kept = application.result.type.unit?.text;
  const message = `This looks like a conversion, but a plain number changes only the value: the result ${kept ? `still counts as ${kept}` : "has no unit"}.`;
  const fix = target
    ? `Write \`.to("${target}")\` in place of the number.`
    : 'Leave the number out, and convert with `.to("…")`.';
  return { ...foundAt(application, "conversionByFactor", message, fix), repair: repairOf(analysis, conversion) };
}

function repairOf(analysis: Analysis, { first, last, target }: Conversion): Repair | undefined {
  const { span, call } = last.application;
  const written = target === undefined || call ? undefined : expressionAt(analysis, first.application.span);
  // The rewriting would lose a comment.
  if (target === undefined || written?.kind !== "binary" || /\/[/*]/.test(textOf(span))) return undefined;
  const text = convertedText(first.side === 0 ? written.left : written.right, target);
  return { title: `Convert with .to("${target}")`, span, text };
}
