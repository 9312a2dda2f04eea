import type { DiagnosticKind } from "../../base/diagnostics/catalogue.js";
import type { Span } from "../../base/diagnostics/source.js";
import type { Application } from "../analysis/evaluator.js";

export interface Repair {
  readonly title: string;
  readonly span: Span;
  readonly text: string;
}

/** What a lint finds. Its texts hold no param's value, which may be sensitive. */
export interface Finding {
  readonly kind: DiagnosticKind;
  readonly message: string;
  readonly span: Span;
  readonly fix?: string;
  /** What an editor can do about it. */
  readonly repair?: Repair;
  /** The place in a function's body that causes it, where it can be silenced for all callers. */
  readonly cause?: Span;
}

/** What is found in a function's body depends on its arguments, so it is shown at the call. */
export function foundAt({ span, call }: Application, kind: DiagnosticKind, message: string, fix: string): Finding {
  if (!call) return { kind, message, span, fix };
  return { kind, message: `${message} (in \`${call.name}\`)`, span: call.span, fix, cause: span };
}
