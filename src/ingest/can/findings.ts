// What the user is told about the signals that were decoded.
import { type Diagnostic, diagnostic } from "../../base/diagnostics/diagnostic.js";
import { groupBy } from "../../base/support/collections.js";
import { plural } from "../../base/support/text.js";
import { listed } from "../listed.js";
import type { DecodedSignal, MessageDecoder } from "./message-decoder.js";
import { SignalBits } from "./signal-bits.js";

export interface Findings {
  readonly notes: string[];
  readonly warnings: Diagnostic[];
}

export function findingsOf(path: string, decoders: readonly MessageDecoder[]): Findings {
  const chosen = decoders.flatMap(({ message, signals }) =>
    signals.filter(({ isChosen }) => isChosen).map((decoded) => ({ decoded, message })),
  );
  /** Lists the signals whose count is not 0. If there is a noun, it also gives the counts. */
  const named = (countOf: (decoded: DecodedSignal) => number | boolean, noun?: string): string => {
    const found = chosen.filter(({ decoded }) => countOf(decoded));
    const byName = groupBy(found, ({ decoded, message }) => `\`${decoded.signal.name}\` of ${message.name}`);
    const items = [...byName].map(([name, alike]) => {
      const count = alike.reduce((sum, { decoded }) => sum + Number(countOf(decoded)), 0);
      return noun ? `${name} (${plural(count, noun)})` : name;
    });
    return listed(items);
  };
  const { notes, warnings }: Findings = { notes: [], warnings: [] };
  const isUnreadable = ({ signal, expected }: DecodedSignal): boolean => expected > 0 && !SignalBits.canRead(signal);

  const arrays = named((each) => isUnreadable(each) && !each.signal.isFloat);
  if (arrays) notes.push(`Left out, as byte arrays of more than 64 bits: ${arrays}`);
  const unselected = named(({ unselected }) => unselected, "frame");
  if (unselected) notes.push(`The DBC has no signal for some values of the multiplexer ${unselected}`);
  const outOfRange = named(({ outOfRange }) => outOfRange, "value");
  if (outOfRange) notes.push(`Kept, though outside the limits that the DBC gives: ${outOfRange}`);

  const oddFloats = named((each) => isUnreadable(each) && each.signal.isFloat);
  if (oddFloats)
    warnings.push(
      diagnostic("undecodedSignals", `${path}: left out, as floats of neither 32 nor 64 bits: ${oddFloats}.`),
    );
  const cutOff = named(({ cutOff }) => cutOff, "frame");
  if (cutOff) {
    const message = `${path}: frames are too short to hold ${cutOff}, so they give no reading there.`;
    warnings.push(diagnostic("undecodedSignals", message, undefined, "Check that the DBC is the one for this bus."));
  }
  const notFinite = named(({ notFinite }) => notFinite, "value");
  if (notFinite)
    warnings.push(diagnostic("undecodedSignals", `${path}: NaN or infinity starts a gap in ${notFinite}.`));
  const rounded = named(({ bits }) => bits.hasRounded);
  if (rounded)
    warnings.push(
      diagnostic("roundedSignal", `${path}: integers that a double cannot hold are rounded in ${rounded}.`),
    );
  const special = named(({ special }) => special, "value");
  if (special) {
    const label = chosen.find(({ decoded }) => decoded.special)?.decoded.specialLabel?.slice(0, 80);
    const message = `${path}: values for which the DBC has a text, such as \`${label}\`, are kept as numbers in ${special}.`;
    const fix = "If they are no measurements, keep them out of statistics with `where`.";
    warnings.push(diagnostic("specialValues", message, undefined, fix));
  }
  return { notes, warnings };
}
