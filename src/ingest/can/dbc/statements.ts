/** One definition of a DBC file. It starts with its keyword, and has lost its closing semicolon. */
export interface Statement {
  /** Empty if the text starts with no word that DBC knows. */
  readonly keyword: string;
  readonly text: string;
  readonly line: number;
}

const ENDED_BY_LINE = ["VERSION", "NS_", "BS_", "BU_", "BO_", "SG_"];
const ENDED_BY_SEMICOLON =
  `NS_DESC_ CM_ BA_DEF_ BA_ VAL_ CAT_DEF_ CAT_ FILTER BA_DEF_DEF_ EV_ EV_DATA_ ENVVAR_DATA_ SGTYPE_
  SGTYPE_VAL_ BA_DEF_SGTYPE_ BA_SGTYPE_ SIG_TYPE_REF_ VAL_TABLE_ SIG_GROUP_ SIG_VALTYPE_ SIGTYPE_VALTYPE_ BO_TX_BU_
  BA_DEF_REL_ BA_REL_ BA_DEF_DEF_REL_ BU_SG_REL_ BU_EV_REL_ BU_BO_REL_ SG_MUL_VAL_`.split(/\s+/);
const KEYWORDS = new Set([...ENDED_BY_LINE, ...ENDED_BY_SEMICOLON]);

function keywordOf(text: string): string {
  const [word = ""] = /^\w+/.exec(text.trimStart()) ?? [];
  return KEYWORDS.has(word) ? word : "";
}

const countQuotes = (text: string): number => text.replace(/\\./gs, "").split('"').length - 1;
const isClosed = (line: string): boolean => /"\s*;$/.test(line.trimEnd().slice(-80));

/**
 * Splits a DBC file into statements. It goes by lines, because real files lack semicolons and have stray quotes in their
 * comments, either of which would make a reader of tokens swallow the definitions that follow.
 */
export function* statementsOf(text: string): Generator<Statement> {
  const lines = text.split(/\r\n|\n|\r/);
  let previous = "";
  for (let index = 0; index < lines.length; index++) {
    const first = (lines[index] as string).trim();
    // Old editors end a file with Ctrl-Z or zeros.
    if (first.startsWith("//") || [...first.slice(0, 80)].every((letter) => ";\0\x1a".includes(letter))) continue;
    const keyword = keywordOf(first);
    // The lists of keywords and of nodes may go on over several lines.
    if (previous === "NS_" && keyword !== "BS_" && /^\w+$/.test(first)) continue;
    if (previous === "NS_" && first.split(/\s+/).every((word) => ENDED_BY_SEMICOLON.includes(word))) continue;
    if (previous === "BU_" && keyword === "" && /^[\w\s]+$/.test(first)) continue;
    previous = keyword;
    const last = keyword === "" || ENDED_BY_LINE.includes(keyword) ? index : lastLineOf(lines, index);
    for (const part of splitAtSemicolons(lines.slice(index, last + 1).join("\n"), keyword))
      yield { keyword: keywordOf(part), text: part, line: index + 1 };
    index = last;
  }
}

/** Where a statement ends that should end with a semicolon. */
function lastLineOf(lines: readonly string[], first: number): number {
  let [quotes, hasKeywordInQuotes] = [0, false];
  for (let index = first; index < lines.length; index++) {
    const line = lines[index] as string;
    if (index > first && keywordOf(line) !== "") {
      if (quotes % 2 === 0) return index - 1;
      hasKeywordInQuotes = true;
    }
    quotes += countQuotes(line);
    // A comment may quote a definition. But if the quotes do not pair up, it is this text that was never closed.
    if (hasKeywordInQuotes && quotes > 1) return quotes === 2 && isClosed(line) ? index : first;
    const isOutsideQuotes = quotes % 2 === 0;
    if (isOutsideQuotes && withoutRemark(line).trimEnd().endsWith(";")) return index;
    // The quotes do not pair up in `"a 5" screen";` and `"C:\";`, but such a line may also be the middle of a comment.
    if (!isOutsideQuotes && isClosed(line) && isStatementNext(lines, index)) return index;
  }
  return quotes % 2 === 0 ? lines.length - 1 : first;
}

function isStatementNext(lines: readonly string[], index: number): boolean {
  let next = index + 1;
  while (lines[next]?.trim() === "") next++;
  return next === lines.length || keywordOf(lines[next] as string) !== "";
}

/** Drops a `// remark` after the last quote. */
function withoutRemark(text: string): string {
  const start = text.indexOf("//", text.lastIndexOf('"') + 1);
  return start < 0 ? text : text.slice(0, start);
}

function splitAtSemicolons(whole: string, keyword: string): string[] {
  const text = withoutRemark(whole).trim();
  const parts: string[] = [];
  let [start, isInQuotes] = [0, false];
  for (let index = 0; index < text.length; index++) {
    const letter = text[index];
    if (letter === "\\") index++;
    else if (letter === '"') isInQuotes = !isInQuotes;
    else if (letter === ";" && !isInQuotes && (keyword !== "CM_" || keywordOf(text.slice(index + 1, index + 200)))) {
      parts.push(text.slice(start, index));
      start = index + 1;
    }
  }
  parts.push(text.slice(start).replace(/;$/, ""));
  return parts.map((part) => part.trim()).filter((part) => part !== "");
}
