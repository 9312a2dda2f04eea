import { type Span, textOf } from "../../base/diagnostics/source.js";
import { groupBy, uniqueBy } from "../../base/support/collections.js";
import { kindDeclaredBy, propertiesOfDeclaration } from "../definitions/kinds.js";
import { BUILTINS } from "../library/library.js";
import {
  type Declaration,
  type DeclarationOf,
  type Expression,
  type ExpressionOf,
  plainText,
  type Template,
} from "../syntax/tree.js";
import { allDeclarations, childrenOf, descend, expressionsOf, holesOf, inputsOfDeclaration } from "../syntax/walk.js";
import type { Analysis } from "./analyse.js";
import type { FunctionEntry, Module, ValueEntry } from "./scope.js";

/**
 * What a name stands for. A variable, a parameter and an import's alias belong to the declaration they are in.
 */
export interface Target {
  readonly name: Template;
  readonly declaration: Declaration;
  /** It is the `i` of `[… for i in …]`. */
  readonly isListVariable?: boolean;
}

export interface Occurrence {
  readonly span: Span;
  readonly target: Target;
  /** A `label` is the key under which a test expects an input's results. In `sql`, the name follows a colon. */
  readonly role: "declaration" | "use" | "label" | "sql";
  /** The name as text. Undefined if it is computed with `${…}`. */
  readonly text: string | undefined;
  /** The declaration that it stands in. */
  readonly owner: Declaration;
}

export interface Names {
  readonly occurrences: readonly Occurrence[];
  readonly builtins: readonly { readonly span: Span; readonly name: string }[];
}

type Variables = ReadonlyMap<string | undefined, Target>;

export const targetOf = ({ declaration }: ValueEntry | FunctionEntry): Target => ({
  name: declaration.name,
  declaration,
});

/** Every name in a file, and what it stands for. That includes code which was never evaluated, or has errors. */
export function namesIn(analysis: Analysis, module: Module = analysis.root): Names {
  return new NameFinder(analysis, module);
}

class NameFinder implements Names {
  readonly occurrences: Occurrence[] = [];
  readonly builtins: { span: Span; name: string }[] = [];
  private readonly resolved: Analysis["context"]["evaluator"]["resolved"];
  private readonly declared: Map<string | undefined, Target[]>;
  private readonly aliases = new Map<string | undefined, Target>();
  /** The `:name`s in SQL, by the place of their string. */
  private readonly sqlNames: Map<Span, Template[]>;
  private readonly words = new Set<Expression>();
  private owner!: Declaration;
  private variables: Variables = new Map();

  constructor(
    private readonly analysis: Analysis,
    private readonly module: Module,
  ) {
    this.resolved = analysis.context.evaluator.resolved;
    this.sqlNames = groupBy(this.resolved.keys(), ({ span }) => span);
    const targets = allDeclarations(module.declarations).flatMap((declaration): Target[] => {
      if (declaration.kind === "import" && declaration.alias)
        this.aliases.set(plainText(declaration.alias), { name: declaration.alias, declaration });
      return "name" in declaration && declaration.name ? [{ name: declaration.name, declaration }] : [];
    });
    this.declared = groupBy(targets, ({ name }) => plainText(name));
    for (const declaration of module.declarations) this.declaration(declaration, new Map());
  }

  private add(name: Template, target: Target | undefined, role: Occurrence["role"] = "use", span = name.span): void {
    if (target) this.occurrences.push({ span, target, role, text: plainText(name), owner: this.owner });
  }

  private declaration(declaration: Declaration, outer: Variables): void {
    this.owner = declaration;
    this.variables = outer;
    const declare = (name: Template): [string | undefined, Target] => {
      this.add(name, { name, declaration }, "declaration");
      return [plainText(name), { name, declaration }];
    };
    if ("name" in declaration && declaration.name) declare(declaration.name);
    if (declaration.kind === "import" && declaration.alias) declare(declaration.alias);
    const templates = [
      ...("name" in declaration && declaration.name ? [declaration.name] : []),
      ...("title" in declaration && declaration.title ? [declaration.title] : []),
      ...("properties" in declaration ? declaration.properties.map(({ key }) => key) : []),
    ];
    for (const hole of templates.flatMap(holesOf)) descend(hole, (each) => this.expression(each));
    if (declaration.kind === "fn") this.variables = new Map([...outer, ...declaration.parameters.map(declare)]);
    if ("properties" in declaration) {
      const table = propertiesOfDeclaration(declaration);
      for (const { key, value } of declaration.properties) {
        const property = table[plainText(key) ?? ""];
        if (!property?.itemWords && !property?.words) continue;
        for (const word of value.kind === "list" ? value.items : [value]) this.words.add(word);
      }
    }
    if (declaration.kind === "test") this.expectations(declaration);
    for (const expression of expressionsOf(declaration)) descend(expression, (each) => this.expression(each));
    if (!("body" in declaration)) return;
    const inner = declaration.kind === "for" ? new Map([...outer, declare(declaration.variable)]) : outer;
    for (const each of declaration.body) this.declaration(each, inner);
  }

  /** Notes the names in one expression, and gives the expressions inside it, which are visited next. */
  private expression(expression: Expression): Expression[] {
    if (this.owner.kind === "reconcile") this.sqlParams(expression);
    switch (expression.kind) {
      case "string":
        return holesOf(expression.text);
      case "record":
        return expression.entries.flatMap(({ key, value }) => [...holesOf(key), value]);
      case "name":
        this.name(expression);
        return holesOf(expression.name);
      case "member": {
        const imported = this.namespace(expression.target);
        if (imported) this.reference(expression.name, (name) => imported.values.get(name));
        return [...holesOf(expression.name), ...(imported ? [] : [expression.target])];
      }
      case "call":
        return this.call(expression);
      case "comprehension":
        return this.comprehension(expression);
      default:
        return childrenOf(expression);
    }
  }

  /** The variable is known in the value alone, so that is visited here. */
  private comprehension({ value, variable, items }: ExpressionOf<"comprehension">): Expression[] {
    const outer = this.variables;
    const target = { name: variable, declaration: this.owner, isListVariable: true };
    this.add(variable, target, "declaration");
    this.variables = new Map([...outer, [plainText(variable), target]]);
    descend(value, (each) => this.expression(each));
    this.variables = outer;
    return [...holesOf(variable), items];
  }

  private name(expression: ExpressionOf<"name">): void {
    const { name } = expression;
    const text = plainText(name);
    // Only the analysis knows whether it took such a word for a reference.
    const mayBeWord = this.owner.kind === "reconcile" || this.words.has(expression);
    if (mayBeWord && !this.resolved.has(name)) return;
    const variable = text === undefined ? undefined : this.variables.get(text);
    if (variable) this.add(name, variable);
    else if (!this.reference(name, (plain) => this.module.values.get(plain)) && text && BUILTINS.get(text)?.isBareWord)
      this.builtins.push({ span: name.span, name: text });
  }

  /** Notes a use of a declaration by this name, and tells whether there is one. */
  private reference(name: Template, find: (name: string) => ValueEntry | FunctionEntry | undefined): boolean {
    const text = plainText(name);
    if (text === undefined) {
      const targets = new Map([...(this.resolved.get(name) ?? [])].map((each) => [each.declaration, targetOf(each)]));
      for (const target of targets.values()) this.add(name, target);
      return targets.size > 0;
    }
    const entry = find(text);
    const isBroken = this.module.broken.has(text) && !BUILTINS.has(text);
    const target = entry ? targetOf(entry) : isBroken ? this.declared.get(text)?.[0] : undefined;
    this.add(name, target);
    return target !== undefined;
  }

  private namespace(expression: Expression | undefined): Module | undefined {
    if (expression?.kind !== "name") return undefined;
    const name = plainText(expression.name) ?? "";
    const isHidden = this.variables.has(name) || this.module.values.has(name);
    const imported = isHidden ? undefined : this.module.namespaces.get(name);
    if (imported) this.add(expression.name, this.aliases.get(name));
    return imported;
  }

  private call({ receiver, name, args }: ExpressionOf<"call">): Expression[] {
    const imported = this.namespace(receiver);
    const { functions } = imported ?? this.module;
    const text = plainText(name) ?? "";
    // In a reconciliation, `table(…)` and `sum(…)` only look like calls.
    const isCall = this.owner.kind !== "reconcile" || this.resolved.has(name);
    const isDeclared = isCall && this.reference(name, (plain) => functions.get(plain));
    const builtin = isCall && !isDeclared && !imported ? BUILTINS.get(text) : undefined;
    if (builtin) this.builtins.push({ span: name.span, name: text });
    const declaration = isDeclared ? functions.get(text)?.declaration : undefined;
    const words = builtin?.parameters.flatMap((parameter) => parameter.words ?? []) ?? [];
    for (const { name: key, value } of args) {
      if (value.kind === "name" && words.includes(plainText(value.name) ?? "")) this.words.add(value);
      const parameter = key && declaration?.parameters.find((each) => plainText(each) === plainText(key));
      if (key && declaration && parameter) this.add(key, { name: parameter, declaration });
    }
    return [
      ...holesOf(name),
      ...(receiver && !imported ? [receiver] : []),
      ...args.flatMap(({ name: key, value }) => [...(key ? holesOf(key) : []), value]),
    ];
  }

  private sqlParams(expression: Expression): void {
    const names = this.sqlNames.get(expression.span) ?? [];
    const inSql = names.filter((name) => !("name" in expression && expression.name === name));
    for (const name of uniqueBy(inSql, plainText)) {
      const text = plainText(name) ?? "";
      const [entry] = this.resolved.get(name) ?? [];
      const target = entry ? targetOf(entry) : this.variables.get(text);
      const places = sqlPlaces(expression.span, text);
      // SQL that comes from a param or a function has no place of its own.
      if (places.length === 0) this.add({ parts: [expression], span: expression.span }, target);
      for (const span of places) this.add(name, target, "sql", span);
    }
  }

  /** `expect overview = [{ rpm: { max: 1 } }]` names an aggregation, and its input by its label. */
  private expectations({ clauses }: DeclarationOf<"test">): void {
    for (const { kind, subject, value } of clauses) {
      if (kind !== "expect" || subject.kind !== "name" || this.resolved.has(subject.name)) continue;
      const text = plainText(subject.name);
      const built = this.analysis.testableByName.get(text ?? "");
      const origin = built && this.analysis.origins.get(built)?.declaration;
      const declaration =
        origin ?? this.declared.get(text)?.find((each) => kindDeclaredBy(each.declaration)?.test)?.declaration;
      if (text === undefined || !declaration || !("name" in declaration) || !declaration.name) continue;
      this.words.add(subject);
      this.add(subject.name, { name: declaration.name, declaration });
      const keys = childrenOf(value).flatMap((item) => (item.kind === "record" ? item.entries : []));
      for (const { key } of keys) {
        const label = plainText(key);
        const isInput = inputsOfDeclaration(declaration).some(
          (input) => input.kind === "name" && plainText(input.name) === label,
        );
        const entry = isInput ? this.module.values.get(label ?? "") : undefined;
        const hasLabel = entry?.declaration.properties.some((property) => plainText(property.key) === "label");
        if (entry && !hasLabel) this.add(key, targetOf(entry), "label");
      }
    }
  }
}

/** The places of `:name` in a string of SQL, outside its own strings and comments. */
function sqlPlaces(string: Span, name: string): Span[] {
  const pieces = /'[^']*'|--.*?(?:\\n|$)|\/\*.*?\*\/|\\.|(?<=\\[nrt]|[^\p{L}\p{N}_:[\])'`]):([\p{L}\p{N}_]+)/gu;
  return [...textOf(string).matchAll(pieces)]
    .filter(([, found]) => found === name)
    .map(({ index }) => ({ ...string, start: string.start + index + 1, end: string.start + index + 1 + name.length }));
}
