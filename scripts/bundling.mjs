// What the bundle of the command and that of the VS Code extension have in common.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** Options for esbuild. `module` comes first because esbuild cannot follow the imports in jsonc-parser's `main`. */
export const FOR_NODE = {
  bundle: true,
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  metafile: true,
};

/** Bundled CommonJS packages call `require`, which an ES module does not have. */
export const AS_ES_MODULE = {
  format: "esm",
  banner: {
    js: 'import { createRequire as requireAt } from "node:module"; const require = requireAt(import.meta.url);',
  },
};

/** The licence of every package that these results of esbuild contain. A bundle must be shipped with this text. */
export function licenceNotices(results) {
  const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const notices = [...folders].sort().map((folder) => {
    const read = (file) => readFileSync(join(folder, file), "utf8");
    const { name, version, license } = JSON.parse(read("package.json"));
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    return [`${name} ${version} (${license})`, ...files.map(read)].join("\n\n");
  });
  return notices.join(`\n\n${"-".repeat(80)}\n\n`);
}
