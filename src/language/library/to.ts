import { fail } from "../../base/diagnostics/diagnostic.js";
import { conversionFrom } from "../../base/units/stored.js";
import { differenceIn, identityOf, type Unit } from "../../base/units/unit.js";
import { identify, stringTerm, type Term, withUnit } from "../ir/term.js";
import { channel, type Selector } from "../ir/track.js";
import { TYPE } from "../ir/value-type.js";
import { type Builtin, type Call, constantParameter, NUMERIC, optional, parameter } from "./builtin.js";
import { hasLostItsUnit, unitOf } from "./implied-units.js";
import { inUnit, refuseUnits, unitWritten } from "./quantities.js";
import { selectorOf } from "./sources.js";
import { valueOfTrack } from "./views.js";

/** `to("K")` makes a temperature of whatever is not known to be a difference. */
const asTarget = (unit: Unit): Unit => (unit.temperature === "either" ? { ...unit, temperature: "absolute" } : unit);

function convertedChannel(x: Term, selector: Selector, unit: Unit, assume: string | undefined): Term {
  const assumed = assume === undefined ? undefined : conversionFrom(assume, unit);
  if (assume !== undefined && !assumed)
    refuseUnits(
      (own, wanted) => `assume ${own} for a channel in ${wanted}`,
      unitWritten(assume),
      unit,
      "Name the unit in which such channels were recorded.",
    );
  const options = new Map(assumed && [["assume", stringTerm(JSON.stringify(assumed))]]);
  const track = channel({ ...selector, conversion: { unit, assumed } });
  return { ...identify("to", [x, stringTerm(identityOf(unit))], options), ...valueOfTrack(x.type, track) };
}

function to(call: Call): Term {
  const x = call.arg(0);
  const written = unitWritten(String(call.arg(1).constant));
  const assume = call.options.get("assume")?.constant as string | undefined;
  const own = unitOf(x);
  const selector = selectorOf(x);
  if (selector) return withUnit(convertedChannel(x, selector, asTarget(written), assume), asTarget(written));
  // In a test, a channel without a unit is given in the one that it is converted to.
  if (x.operator === "given" && !own) return withUnit(x, asTarget(written));
  if (assume !== undefined)
    fail("wrongArguments", "`assume` stands in for a channel's stored unit, but this is no channel as it is stored.");
  if (hasLostItsUnit(x)) {
    const message = `This value was computed from a time or a distance as a plain number, so it cannot be converted to ${written.text}.`;
    fail("wrongUnit", message, undefined, 'Give that a unit before you compute with it, as in `duration().to("s")`.');
  }
  if (!own) {
    const fix = `Put \`.to(…)\` directly after each \`channel(…)\`. If the value is in ${written.text} already, multiply it by \`1 [${written.text}]\`.${written.text === "%" ? " If it is a fraction, multiply it by `1 [1]`." : ""}`;
    fail("wrongUnit", `This value has no unit, so it cannot be converted to ${written.text}.`, undefined, fix);
  }
  const unit = own.temperature === "difference" ? differenceIn(written) : asTarget(written);
  return withUnit(inUnit(call, x, unit), unit);
}

export const TO: Builtin = {
  name: "to",
  summary:
    "x in this unit. A channel is converted from the unit that each recording stores for it, and `assume` stands in where that is missing or unknown. Any other value must have a unit already.",
  example: ['(y * 1 [m/s]).to("km/h")', "[(1s, 5s, 36), (5s, 10s, 72)]"],
  parameters: [
    parameter("x", ...NUMERIC, TYPE.duration, TYPE.percentage),
    constantParameter("unit", TYPE.text),
    optional(constantParameter("assume", TYPE.text)),
  ],
  readsUnits: true,
  rewrite: to,
  expand: to,
};
