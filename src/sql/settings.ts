import { fail } from "../base/diagnostics/diagnostic.js";
import type { Dialect } from "./dialects.js";
import type { Setting } from "./tree.js";

const SECRET = /^\$\{secret:([^/}]+)\/([^}]+)\}$/;
const VARIABLE = /(\$\{env:\w+\})/;
const PASSWORD_IN_URL = /(?:password|pwd|token|secret|key\w*)=([^;&]+)|\/\/[^/@:;]*:([^/@;]+)@|:[^/:@]+\/([^@/]+)@/gi;

/** The credentials that a JDBC address holds. */
export const credentialsIn = (url: string): string[] =>
  [...url.matchAll(PASSWORD_IN_URL)].map(([, ...found]) => found.find(Boolean) ?? "");

export function printSetting({ name, value: given }: Setting, dialect: Dialect): string {
  if (typeof given === "string") return dialect.quoteText(given);
  const value = given.written();
  const [, scope, key] = SECRET.exec(value) ?? [];
  if (scope && key && dialect.hasUnityCatalog) return `secret(${dialect.quoteText(scope)}, ${dialect.quoteText(key)})`;
  if (value.includes("${secret:")) {
    fail(
      "invalidConnection",
      `The ${name} of a connection: only Databricks reads a \${secret:scope/key}, and as a whole value.`,
    );
  }
  if (given.expanded) return dialect.quoteText(given.expanded());

  // Spark fills in `${env:NAME}` itself, from the environment of its driver.
  const marked = value.replace(new RegExp(VARIABLE, "g"), "\0");
  const credentials = name === "password" ? [marked] : credentialsIn(marked);
  if (credentials.some((each) => each.replaceAll("\0", "") !== "")) {
    const fix = "Write it as ${env:NAME}, which Spark reads from its own environment, or as ${secret:scope/key}.";
    fail("invalidConnection", `The ${name} of a connection would put a credential into the SQL.`, undefined, fix);
  }
  const pieces = value
    .split(VARIABLE)
    .map((piece, index) => (index % 2 ? piece : dialect.quoteText(piece).slice(1, -1)));
  return `'${pieces.join("")}'`;
}
