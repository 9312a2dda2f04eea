import { Project, ts } from "ts-morph";

/**
 * Lines for the exports of a declaration file: each name, and the members, parameters and results below it. A type
 * that is itself exported is listed once, under its name. `wasExported` limits that to an earlier release's names, so
 * that exporting one more type changes no line.
 */
export function exportedTypes(path, wasExported = () => true) {
  const compilerOptions = { strict: true, types: [], lib: ["lib.es2023.d.ts"], module: ts.ModuleKind.NodeNext };
  const project = new Project({ compilerOptions });
  const entry = project.addSourceFileAtPath(path);
  const checker = project.getTypeChecker().compilerObject;
  const exported = checker.getExportsOfModule(checker.getSymbolAtLocation(entry.compilerNode)).map((alias) => {
    const symbol = alias.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(alias) : alias;
    const isType = Boolean(symbol.flags & ts.SymbolFlags.Type);
    return {
      name: alias.name,
      type: isType ? checker.getDeclaredTypeOfSymbol(symbol) : checker.getTypeOfSymbol(symbol),
    };
  });
  const names = new Map(exported.filter(({ name }) => wasExported(name)).map(({ name, type }) => [type, name]));
  const isOurs = (symbol) => !symbol.declarations?.some((each) => each.getSourceFile().fileName.includes("/lib."));

  function describe(type, at, parents) {
    if (parents.length > 0 && names.has(type)) return [`${at} may be ${names.get(type)}`];
    if (parents.includes(type)) return [];
    const below = (inner, path) => describe(inner, path, [...parents, type]);
    if (type.isUnion()) return type.types.flatMap((each) => below(each, at));
    // That a value may be missing is a promise only for options, which `isOptional` covers.
    if (type.flags & (ts.TypeFlags.Undefined | ts.TypeFlags.Void)) return [];
    // Node's own types are not loaded, and resolve to `any`.
    if (type.flags & ts.TypeFlags.Any) return [];
    if (!(type.flags & ts.TypeFlags.StructuredType)) return [`${at} may be ${checker.typeToString(type)}`];
    if (checker.isArrayLikeType(type)) return below(type.getNumberIndexType(), `${at}[]`);
    if (type.symbol?.name === "Promise") return below(checker.getAwaitedType(type), `${at} awaited`);
    const members = type.getProperties().filter(isOurs);
    return [
      ...(type.getStringIndexType() ? below(type.getStringIndexType(), `${at}.*`) : []),
      ...members.flatMap((member) => [
        `${at}.${member.name}`,
        ...(member.flags & ts.SymbolFlags.Optional ? [`${at}.${member.name} is optional`] : []),
        ...below(checker.getTypeOfSymbol(member), `${at}.${member.name}`),
      ]),
      ...type
        .getCallSignatures()
        .flatMap((signature) => [
          ...signature.parameters.flatMap((parameter, index) => [
            ...(checker.isOptionalParameter(parameter.valueDeclaration) ? [`${at}(${index + 1}) is optional`] : []),
            ...below(checker.getTypeOfSymbol(parameter), `${at}(${index + 1})`),
          ]),
          ...below(signature.getReturnType(), `${at}()`),
        ]),
    ];
  }
  return exported.flatMap(({ name, type }) => [`export ${name}`, ...describe(type, `export ${name}`, [])]);
}
