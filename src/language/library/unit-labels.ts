import { fail } from "../../base/diagnostics/diagnostic.js";
import type { Span } from "../../base/diagnostics/source.js";
import { conversionFrom, isKnownUnit } from "../../base/units/stored.js";
import { differenceIn, type Unit } from "../../base/units/unit.js";

// What results call a value's unit.

/** A ratio is shown without a unit. */
export const shownUnit = (unit: Unit | undefined): string | null => (unit && unit.text !== "1" ? unit.text : null);

/**
 * A label that the report gives may spell a quantity's unit, but not name another. One that `isShared` with other values
 * may be meant for those, if it has another dimension.
 */
export function unitLabel(
  label: string | undefined,
  unit: Unit | undefined,
  span: Span | undefined,
  isShared = false,
): string | null {
  if (label === undefined || !unit || label === unit.text || !isKnownUnit(label)) return label ?? shownUnit(unit);
  const conversion = conversionFrom(
    label,
    unit.temperature && unit.temperature !== "absolute" ? differenceIn(unit) : unit,
  );
  if (conversion ? conversion.times === conversion.over && conversion.plus === 0 : isShared) return label;
  const message = `This labels a value in ${unit.text} as ${label}, but a label converts nothing.`;
  return fail(
    "wrongUnit",
    message,
    span,
    `Convert the value with \`.to("${label}")\`, in place of any factor that does so by hand.`,
  );
}
