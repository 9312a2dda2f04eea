import { fail } from "../../base/diagnostics/diagnostic.js";
import { type Span, textOf } from "../../base/diagnostics/source.js";
import { toDecimal, wholeProduct } from "../../base/support/decimal.js";
import { isDurationUnit, NANOS_PER_UNIT, parseIsoTime } from "../../base/support/time.js";
import type { Expression, LiteralValue, Template } from "./tree.js";

const WORDS: Record<string, LiteralValue> = {
  true: { type: "boolean", value: true },
  false: { type: "boolean", value: false },
  null: { type: "null", value: null },
  inf: { type: "number", value: Number.POSITIVE_INFINITY },
};

export function readLiteral(span: Span): LiteralValue {
  const text = textOf(span);
  if (!text.startsWith("@")) return WORDS[text] ?? readQuantity(text, span);
  const value = parseIsoTime(text.slice(1));
  const fix = "Write @2025-04-27 or @2025-04-27T05:20:54Z.";
  return { type: "time", value: value ?? fail("invalidLiteral", `\`${text}\` is not a valid time.`, span, fix) };
}

function readQuantity(text: string, span: Span): LiteralValue {
  const [, written = "", suffix = ""] = /^([\d_.]+(?:[eE][+-]?\d+)?)(.*)$/.exec(text) ?? [];
  const digits = written.replaceAll("_", "");
  const value = Number(digits);
  if (/_(?!\d)/.test(written)) fail("invalidLiteral", "In a number, `_` stands between digits.", span);
  if (!Number.isFinite(value) || (value === 0 && /^[\d.]*[1-9]/.test(digits))) {
    fail("invalidLiteral", `\`${text}\` is outside the range of a number.`, span);
  }
  if (suffix === "" || suffix === "%") return { type: suffix ? "percentage" : "number", value };
  if (!isDurationUnit(suffix)) {
    const units = Object.keys(NANOS_PER_UNIT).join(", ");
    fail("invalidLiteral", `\`${suffix}\` is not a unit of time.`, span, `Use ${units}, or no unit at all.`);
  }
  const nanos = value === 0 ? 0n : wholeProduct(toDecimal(digits), NANOS_PER_UNIT[suffix]);
  return { type: "duration", value: nanos ?? fail("invalidLiteral", `\`${text}\` is finer than a nanosecond.`, span) };
}

const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", '"': '"', "`": "`", "\\": "\\", $: "$" };

/** Decodes a string or a backquoted name. */
export function readTemplate(span: Span, parseHole: (inside: Span) => Expression | undefined): Template {
  const text = textOf(span);
  const quote = text.charAt(0);
  const parts: (string | Expression)[] = [];
  const pieces = /\\u[\da-fA-F]{4}|\\.|\$\{[^}]*\}?|[^\\$"`]+|./gs;
  pieces.lastIndex = 1;
  for (let match = pieces.exec(text); match; match = pieces.exec(text)) {
    const [piece] = match;
    const place = { ...span, start: span.start + match.index, end: span.start + pieces.lastIndex };
    if (piece === quote) return { parts, span };
    if (piece.startsWith("${")) {
      if (!/^\$\{\s*\S.*\}$/.test(piece)) {
        fail("invalidLiteral", "`${` needs a constant and a closing `}`.", place, "Write `\\${` for the text itself.");
      }
      parts.push(parseHole({ ...place, start: place.start + 2, end: place.end - 1 }) ?? "");
    } else {
      parts.push(piece.startsWith("\\") ? readEscape(piece, place) : piece);
    }
  }
  return fail("invalidLiteral", `The closing ${quote} is missing on this line.`, span);
}

function readEscape(piece: string, span: Span): string {
  if (piece.length === 6) return String.fromCharCode(Number.parseInt(piece.slice(2), 16));
  return (
    ESCAPES[piece.charAt(1)] ??
    fail("invalidLiteral", `\`${piece}\` is not an escape.`, span, "Write `\\\\` for a backslash.")
  );
}
