import { relative, sep } from "node:path";
import { IndentationText, Project, type SourceFile, VariableDeclarationKind } from "ts-morph";
import { unique } from "../../../base/support/collections.js";
import type { Report } from "../../../language/ir/report.js";
import type { Project as CheckedProject } from "../../../language/project.js";
import { Silver } from "../../signals/silver/tables.js";
import type { Snapshot } from "../../snapshot/snapshot.js";
import { ALL_KINDS, KINDS } from "../../storage/kinds/index.js";
import { DURATION, paramType } from "./param-types.js";
import { containerIdType, type RowType, rowTypes } from "./row-types.js";
import { commentText, key, literal, union } from "./typescript-text.js";

/** A TypeScript module for the report in `file`, to be saved in `folder`. Without a snapshot it has no row types. */
export function typedModule(
  { report, settings }: CheckedProject,
  snapshot: Snapshot | null,
  file: string,
  folder: string,
): string {
  const project = new Project({
    useInMemoryFileSystem: true,
    skipLoadingLibFiles: true,
    manipulationSettings: { indentationText: IndentationText.TwoSpaces },
  });
  const module = project.createSourceFile("module.ts");
  module.addImportDeclarations([
    { moduleSpecifier: "node:url", namedImports: ["fileURLToPath"] },
    { moduleSpecifier: "mda", namespaceImport: "mda" },
  ]);
  addNames(module, report);
  if (snapshot) {
    const silver = new Silver(snapshot, settings.source);
    const inputs = { report, settings, silver };
    addRows(module, containerIdType(inputs), rowTypes(inputs));
  }
  addParams(module, report);
  addFunctions(module, report, relative(folder, file).split(sep).map(encodeURIComponent).join("/"));
  module.formatText();
  return module.getFullText();
}

/** Every constant is written even if it is empty, so that code which imports it keeps compiling. */
function addNames(module: SourceFile, { definitions }: Report): void {
  for (const ids of unique(ALL_KINDS.flatMap((kind) => KINDS[kind].rowTypes?.ids ?? []))) {
    const { constant, typePrefix, column } = ids;
    const own = definitions.filter(({ kind }) => KINDS[kind].rowTypes?.ids === ids);
    const entries = own.flatMap(({ name, id, description }) => [
      ...(description ? [`/** ${commentText(description)} */`] : []),
      `${key(name)}: ${id},`,
    ]);
    const object = entries.length > 0 ? ["{", ...entries, "}"].join("\n") : "{}";
    module.addVariableStatement({
      isExported: true,
      declarationKind: VariableDeclarationKind.Const,
      docs: [`The \`${column}\` of each name.`],
      declarations: [{ name: constant, initializer: `${object} as const` }],
    });
    module.addTypeAliases([
      { isExported: true, name: `${typePrefix}Name`, type: `keyof typeof ${constant}` },
      { isExported: true, name: `${typePrefix}Id`, type: `(typeof ${constant})[${typePrefix}Name]` },
    ]);
  }
}

function addRows(module: SourceFile, containerId: string, rows: readonly RowType[]): void {
  module.addTypeAlias({ isExported: true, name: "ContainerId", type: containerId });
  module.addInterfaces([
    ...rows.map(({ typeName, columns }) => ({
      isExported: true,
      name: typeName,
      properties: Object.entries(columns).map(([name, type]) => ({ name: key(name), type })),
    })),
    {
      isExported: true,
      name: "Rows",
      docs: ["A row of each gold table, by its name without the prefix."],
      properties: rows.map(({ entity, typeName }) => ({ name: entity, type: typeName })),
    },
  ]);
}

function addParams(module: SourceFile, { paramDefaults }: Report): void {
  module.addTypeAlias({ isExported: true, name: "Duration", type: DURATION });
  module.addInterface({
    isExported: true,
    name: "Params",
    properties: [...paramDefaults].map(([name, term]) => ({
      name: key(name),
      type: paramType(term),
      isReadonly: true,
      hasQuestionToken: true,
    })),
    // An empty interface would accept anything.
    indexSignatures: paramDefaults.size > 0 ? [] : [{ keyName: "name", returnType: "never", isReadonly: true }],
  });
}

function addFunctions(module: SourceFile, { definitions }: Report, address: string): void {
  const names = union(definitions.map(({ name }) => literal(name)));
  module.addTypeAlias({ isExported: true, name: "DefinitionName", type: names });
  module.addInterface({
    isExported: true,
    name: "ReportOptions",
    properties: [
      { name: "file", type: "string", docs: ["The .mda file, if this module has been moved or bundled."] },
      { name: "params", type: "Params" },
      { name: "refresh", type: "readonly DefinitionName[]" },
    ].map((property) => ({ ...property, isReadonly: true, hasQuestionToken: true })),
  });
  const functions = [
    ["run", "RunOptions", "Computes the report on the config's engine."],
    ["submit", "SubmitOptions", "Runs the report as a Databricks job."],
  ] as const;
  for (const [name, options, purpose] of functions) {
    module.addFunction({
      isExported: true,
      name,
      docs: [purpose],
      parameters: [
        { name: "options", type: `Omit<mda.${options}, keyof ReportOptions> & ReportOptions`, initializer: "{}" },
      ],
      returnType: "Promise<mda.RunReport>",
      statements: [
        `const { file = fileURLToPath(new URL(${literal(address)}, import.meta.url)), params, ...rest } = options;`,
        `return mda.${name}(file, { ...rest, params: { ...params } });`,
      ],
    });
  }
}
