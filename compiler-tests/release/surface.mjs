// The public surface of a built checkout, as lines. A line states one thing that users may rely on, so a later version
// keeps the promise if it still has every line. Nothing here depends on the folders below src/.
import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { exportedTypes } from "./surface-types.mjs";

export async function surfaceOf(checkout, wasExported) {
  const read = (path) => readFileSync(join(checkout, path), "utf8");
  const { bin, exports } = JSON.parse(read("package.json"));
  const entry = await import(pathToFileURL(join(checkout, exports["."].default)).href);
  const lines = [
    ...Object.keys(bin).map((name) => `package bin ${name}`),
    ...Object.keys(exports).map((name) => `package export ${name}`),
    ...Object.entries(entry).map(([name, value]) => `value ${name} is a ${typeof value}`),
    ...exportedTypes(join(checkout, exports["."].types), wasExported),
    ...(await commands(join(checkout, bin.mda), [])),
    ...schemaKeys(JSON.parse(read(exports["./config.schema.json"])), "config"),
    ...schemaKeys(JSON.parse(read(exports["./run-report.schema.json"])), "run-report"),
    ...builtins(read("docs/functions.md")),
    ...diagnosticCodes(join(checkout, "dist/src")),
  ];
  return [...new Set(lines)].sort();
}

/** What `--help` says of a command and of those below it. */
async function commands(main, words) {
  const { stdout } = await promisify(execFile)(process.execPath, [main, ...words, "--help"]);
  const [help] = stdout.replace(/\n {3,}/g, " ").split("\nExamples:");
  const [own, below = ""] = help.split("\nCommands:");
  const command = ["command mda", ...words].join(" ");
  const usage = own.split("\n")[0].replace("[options]", "");
  const lines = [command];
  for (const [index, argument] of (usage.match(/[<[]\S+/g) ?? []).entries()) {
    lines.push(`${command} argument ${index + 1}`);
    if (argument.startsWith("[")) lines.push(`${command} argument ${index + 1} is optional`);
    if (argument.includes("...")) lines.push(`${command} argument ${index + 1} repeats`);
  }
  for (const [, names, value, description] of own.matchAll(/^ {2}((?:-\w, )?--[\w-]+)( [<[]\S+)?(.*)/gm)) {
    const choices = /choices: ((?:"[^"]*"(?:, )?)+)/.exec(description)?.[1].match(/"[^"]*"/g) ?? [];
    const fallback = /default: ("[^"]*")/.exec(description)?.[1];
    for (const name of names.split(", ")) {
      lines.push(`${command} ${name}${value ? " VALUE" : ""}`, ...choices.map((each) => `${command} ${name} ${each}`));
      if (fallback) lines.push(`${command} ${name} defaults to ${fallback}`);
    }
  }
  for (const [, name] of below.matchAll(/^ {2}(?!help)([\w-]+)/gm))
    lines.push(...(await commands(main, [...words, name])));
  return lines;
}

/** Each key of a JSON Schema by its path, with the types and the listed values that it allows. */
function schemaKeys(root, name) {
  const visit = (schema, path, references) => {
    if (typeof schema !== "object") return [];
    if (schema.$ref) {
      if (references.includes(schema.$ref)) return [];
      const keys = schema.$ref.split("/").slice(1);
      const target = keys.reduce((parent, key) => parent[key], root);
      return visit(target, path, [...references, schema.$ref]);
    }
    const values = schema.enum ?? ("const" in schema ? [schema.const] : []);
    return [
      ...[schema.type ?? []].flat().map((type) => `${path} may be of type ${type}`),
      ...values.map((value) => `${path} may be ${JSON.stringify(value)}`),
      ...[schema.anyOf, schema.oneOf, schema.allOf].flat().flatMap((each) => visit(each, path, references)),
      ...visit(schema.items, `${path}[]`, references),
      ...visit(schema.additionalProperties, `${path}.*`, references),
      ...Object.entries(schema.properties ?? {}).flatMap(([key, each]) => [
        `${path}.${key}`,
        ...(name === "config" && !schema.required?.includes(key) ? [`${path}.${key} is optional`] : []),
        ...visit(each, `${path}.${key}`, references),
      ]),
    ];
  };
  return visit(root, name, []);
}

/** The manual's page of functions is made from the library, and another test keeps it current. */
function builtins(page) {
  return [...page.matchAll(/^\| `([^`(]+)(?:\((.*?)\))?` \|/gm)].flatMap(([, name, parameters]) => [
    `built-in ${name}`,
    ...(parameters?.split(", ") ?? []).flatMap((parameter, index) => {
      const line = `built-in ${name} parameter ${index + 1} ${parameter.replace("?", "")}`;
      return parameter.endsWith("?") ? [line, `${line} is optional`] : [line];
    }),
  ]);
}

function diagnosticCodes(folder) {
  const scripts = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".js"));
  const texts = scripts.map((name) => readFileSync(join(folder, name), "utf8"));
  return texts.flatMap((text) => [...text.matchAll(/"(MDA\d{3,})"/g)].map(([, code]) => `diagnostic ${code}`));
}
