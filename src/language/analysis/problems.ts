import { type Diagnostic, diagnostic, MdaError } from "../../base/diagnostics/diagnostic.js";
import type { Span } from "../../base/diagnostics/source.js";
import { uniqueBy } from "../../base/support/collections.js";
import { compareText } from "../../base/support/text.js";

/** Thrown to abandon a declaration that uses another one, whose error has already been reported. */
export class AlreadyReported extends Error {}

/** Gives the errors of `action` a position, if they have none yet. */
export function withPosition<T>(span: Span, action: () => T): T {
  try {
    return action();
  } catch (error) {
    if (!(error instanceof MdaError)) throw error;
    const { position, excerpt } = diagnostic("syntax", "", span);
    throw new MdaError(error.diagnostics.map((each) => (each.position ? each : { ...each, position, excerpt })));
  }
}

/** Collects one error per declaration, and carries on with the next. */
export class Problems {
  private readonly found: Diagnostic[] = [];

  add(...diagnostics: readonly Diagnostic[]): void {
    this.found.push(...diagnostics);
  }

  attempt<T>(span: Span, action: () => T): T | undefined {
    try {
      return withPosition(span, action);
    } catch (error) {
      if (error instanceof MdaError) this.add(...error.diagnostics);
      else if (error instanceof RangeError) this.add(diagnostic("tooLarge", "This nests too deeply.", span));
      else if (!(error instanceof AlreadyReported)) throw error;
      return undefined;
    }
  }

  /** The diagnostics in order of position. A mistake inside a loop is reported once. */
  all(): Diagnostic[] {
    const line = ({ position }: Diagnostic): number => position?.line ?? 0;
    return uniqueBy(this.found, ({ code, position, message }) => JSON.stringify([code, position ?? message])).sort(
      (a, b) => compareText(a.position?.file ?? "", b.position?.file ?? "") || line(a) - line(b),
    );
  }
}
