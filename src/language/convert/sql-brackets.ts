/** The ways in which dialects quote. They differ in backslashes, and in whether square brackets hold a name. */
const QUOTINGS = [
  /'[^']*'|"[^"]*"|`[^`]*`/,
  /'(?:[^'\\]|\\[\s\S])*'|"(?:[^"\\]|\\[\s\S])*"|`[^`]*`/,
  /'[^']*'|"[^"]*"|\[[^\]]*\]/,
];
const COMMENTS_AND_DOLLAR_QUOTES = /--[^\n]*|\/\*[\s\S]*?\*\/|(\$\w*\$)[\s\S]*?\1/;

/**
 * What is left open in a piece of SQL, in whichever dialect it is read. Such a piece would reach into the query around
 * it, which might still run, and compare something else.
 */
export function leftOpenIn(sql: string): string | undefined {
  const faults = QUOTINGS.map((quoting) =>
    faultIn(sql.replace(new RegExp(`${quoting.source}|${COMMENTS_AND_DOLLAR_QUOTES.source}`, "g"), " ")),
  );
  return faults.includes(undefined) ? undefined : faults[0];
}

function faultIn(unquoted: string): string | undefined {
  if (/['"`]/.test(unquoted)) return "a quote that is never closed";
  if (unquoted.includes("/*")) return "a comment that is never closed";
  let depth = 0;
  for (const character of unquoted) {
    if (character === "(") depth++;
    if (character === ")" && --depth < 0) return "a closing bracket that nothing has opened";
  }
  return depth > 0 ? "a bracket that is never closed" : undefined;
}
