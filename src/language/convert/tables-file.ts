import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import type { z } from "zod";
import type { DiagnosticKind } from "../../base/diagnostics/catalogue.js";
import { type Diagnostic, diagnostic, fail, MdaError } from "../../base/diagnostics/diagnostic.js";
import type { SourceFile } from "../../base/diagnostics/source.js";
import { firstTooDeepBracket, TOO_DEEP } from "../../base/support/nesting.js";
import { didYouMean } from "../../base/support/text.js";
import { KNOWN_KEYS, type LakebridgeTable, type TablesFile, tableEntry, tablesFile } from "./schema.js";

export type Path = readonly (string | number)[];

/** One of Lakebridge's JSON files. It checks the content, and places each error or warning in the file. */
export class LakebridgeFile {
  readonly content: TablesFile;
  readonly warnings: Diagnostic[] = [];
  private readonly tree: Node;
  private readonly isWrapped: boolean;

  constructor(private readonly source: SourceFile) {
    const tooDeep = firstTooDeepBracket(source.text);
    if (tooDeep !== undefined) {
      const { line, column } = source.locate(tooDeep);
      fail("invalidLakebridgeFile", `${source.path}:${line}:${column}: ${TOO_DEEP}.`);
    }
    const errors: ParseError[] = [];
    const tree = parseTree(source.text, errors, { allowTrailingComma: true });
    const [{ offset = 0, length = 0, error } = {} as Partial<ParseError>] = errors;
    if (!tree || error !== undefined) {
      const cause = error === undefined ? "" : ` (${printParseErrorCode(error)})`;
      fail("invalidLakebridgeFile", `This is not valid JSON${cause}.`, { source, start: offset, end: offset + length });
    }
    this.tree = tree;
    const value: unknown = JSON.parse(JSON.stringify(getNodeValue(tree)));
    // A table alone, or a list of tables, is taken too.
    this.isWrapped = !(Array.isArray(value) || findNodeAtLocation(tree, ["source_name"]));
    this.content = this.parse(tablesFile, this.isWrapped ? value : { tables: value }, []);
  }

  /** Throws an `MdaError` if the table has an unknown key, or a value of the wrong form. */
  table(index: number): LakebridgeTable {
    return this.parse(tableEntry, this.content.tables[index], ["tables", index]);
  }

  private parse<T>(schema: z.ZodType<T>, value: unknown, place: Path): T {
    const result = schema.safeParse(value);
    if (result.success) return result.data;
    throw new MdaError(
      result.error.issues.flatMap((issue) => {
        const path = [...place, ...(issue.path as Path)];
        if (issue.code === "unrecognized_keys")
          return issue.keys.map((key) => this.error([...path, key], "unknown key", didYouMean(key, KNOWN_KEYS)));
        return this.error(path, issue.message.endsWith("received undefined") ? "is missing" : issue.message);
      }),
    );
  }

  error(path: Path, message: string, fix?: string): Diagnostic {
    return this.problem("invalidLakebridgeFile", path, message, fix);
  }

  refuse(path: Path, message: string): never {
    throw new MdaError([this.error(path, message)]);
  }

  warn(path: Path, message: string): void {
    this.warnings.push(this.problem("lakebridgeAdjusted", path, message));
  }

  /** Makes a diagnostic that points to `path`, or to its nearest parent if the file lacks it. */
  private problem(kind: DiagnosticKind, path: Path, message: string, fix?: string): Diagnostic {
    let node = this.tree;
    for (const key of path.slice(this.isWrapped ? 0 : 1)) node = findNodeAtLocation(node, [key]) ?? node;
    const keyPath = path.map((key) => (typeof key === "number" ? `[${key}]` : `.${key}`)).join("");
    const span = { source: this.source, start: node.offset, end: node.offset + node.length };
    return diagnostic(kind, `${keyPath.slice(1) || "The file"}: ${message}`, span, fix);
  }
}
