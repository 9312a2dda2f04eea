import { type Diagnostic, diagnostic, MdaError } from "../../base/diagnostics/diagnostic.js";
import type { Reconciliation } from "../../language/ir/reconciliation.js";

/** The error of a block that stands for a table that `mda convert` could not convert. */
export function whyUnconverted({ name, unconverted, span }: Reconciliation): Diagnostic | undefined {
  if (unconverted === undefined) return undefined;
  const message = `\`${name}\` is not compared, since it could not be converted: ${unconverted}`;
  return diagnostic("invalidLakebridgeFile", message, span, "Mend this table in the Lakebridge file.");
}

export function refuseUnconverted(step: Reconciliation): void {
  const error = whyUnconverted(step);
  if (error) throw new MdaError([error]);
}
