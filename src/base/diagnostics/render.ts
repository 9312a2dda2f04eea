import picocolors from "picocolors";
import type { Diagnostic } from "./diagnostic.js";

/** Replaces control characters, so that users' text cannot send commands to the terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "?");
}

/** A diagnostic as text, with its source line underlined. */
export function renderDiagnostic(diagnostic: Diagnostic, options: { colour?: boolean } = {}): string {
  const { code, severity, message, fix, position, excerpt } = diagnostic;
  const colours = picocolors.createColors(options.colour ?? false);
  const accent = severity === "error" ? colours.red : colours.yellow;
  const lines = [`${accent(`${severity}[${code}]`)}: ${printable(message)}`];
  if (position && excerpt !== null) {
    const gutter = " ".repeat(String(position.line).length);
    const endColumn = position.end_line === position.line ? position.end_column : excerpt.length + 1;
    const indent = excerpt.slice(0, position.column - 1).replace(/[^\t]/gu, " ");
    const width = Math.max(1, [...excerpt.slice(position.column - 1, endColumn - 1)].length);
    lines.push(
      `${gutter}--> ${printable(position.file)}:${position.line}:${position.column}`,
      `${position.line} | ${printable(excerpt)}`,
      `${gutter} | ${indent}${accent("^".repeat(width))}`,
    );
  }
  if (fix) lines.push(`  ${colours.cyan("help")}: ${printable(fix)}`);
  return lines.join("\n");
}
