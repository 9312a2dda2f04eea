import type { Diagnostic } from "../../base/diagnostics/diagnostic.js";
import type { SourceFile } from "../../base/diagnostics/source.js";
import { remember } from "../../base/support/collections.js";
import type { Analysis } from "../../language/analysis/analyse.js";
import { type Names, namesIn, type Occurrence, targetOf } from "../../language/analysis/occurrences.js";
import type { Module } from "../../language/analysis/scope.js";
import { type Lexeme, lexemesOf } from "../../language/syntax/lexemes.js";
import type { Declaration } from "../../language/syntax/tree.js";
import { allDeclarations } from "../../language/syntax/walk.js";
import type { Inspection } from "../lint/inspect.js";
import { touches } from "./places.js";

/** One version of a file, and what is known of it. What diagnostics do not need is worked out on demand. */
export class View {
  readonly analysis: Analysis;
  readonly source: SourceFile;
  readonly diagnostics: readonly Diagnostic[];
  private readonly namesByModule = new Map<Module, Names>();
  private scanned: Lexeme[] | undefined;

  constructor(
    readonly inspection: Inspection,
    /** Why the config was left out, if it was. */
    readonly configProblems: readonly Diagnostic[],
  ) {
    this.analysis = inspection.analysis;
    this.source = this.analysis.root.source;
    this.diagnostics = [...configProblems, ...inspection.diagnostics];
  }

  get lexemes(): readonly Lexeme[] {
    this.scanned ??= lexemesOf(this.source.text);
    return this.scanned;
  }

  names(module: Module = this.analysis.root): Names {
    return remember(this.namesByModule, module, () => namesIn(this.analysis, module));
  }

  /** The innermost name at a place. In a declaration that does not parse, a word is taken at face value. */
  occurrenceAt(offset: number): Occurrence | undefined {
    const [found] = this.names()
      .occurrences.filter(({ span }) => touches(span, offset))
      .sort((a, b) => b.span.start - a.span.start);
    if (found) return found;
    const word = this.unparsedWordAt(offset);
    const { values, functions } = this.analysis.root;
    const entry = word && (word.isCalled ? functions : values).get(word.lexeme.text);
    if (!word || !entry) return undefined;
    const { start, end, text } = word.lexeme;
    return { span: { source: this.source, start, end }, target: targetOf(entry), role: "use", text, owner: word.owner };
  }

  builtinAt(offset: number): Names["builtins"][number] | undefined {
    const word = this.unparsedWordAt(offset);
    if (!word?.isCalled) return this.names().builtins.find(({ span }) => touches(span, offset));
    return { span: { source: this.source, start: word.lexeme.start, end: word.lexeme.end }, name: word.lexeme.text };
  }

  private unparsedWordAt(offset: number): { lexeme: Lexeme; isCalled: boolean; owner: Declaration } | undefined {
    const owner = allDeclarations(this.analysis.root.declarations).find(
      ({ kind, span }) => kind === "broken" && touches(span, offset),
    );
    const index = owner ? this.lexemes.findIndex((each) => each.kind === "word" && touches(each, offset)) : -1;
    const lexeme = this.lexemes[index];
    return owner && lexeme && { lexeme, isCalled: this.lexemes[index + 1]?.text === "(", owner };
  }
}
