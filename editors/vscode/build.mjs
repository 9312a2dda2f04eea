// Bundles the extension and the language server into dist/, with the files that the manifest names.
import { copyFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { AS_ES_MODULE, FOR_NODE, licenceNotices } from "../../scripts/bundling.mjs";

process.chdir(fileURLToPath(new URL(".", import.meta.url)));
rmSync("dist", { recursive: true, force: true });

const bundles = await Promise.all([
  build({ ...FOR_NODE, entryPoints: ["src/extension.mts"], outfile: "dist/extension.cjs", external: ["vscode"] }),
  build({ ...FOR_NODE, ...AS_ES_MODULE, entryPoints: ["src/server.mts"], outfile: "dist/server.mjs" }),
]);

for (const file of ["grammar/mda.tmLanguage.json", "docs/config.schema.json", "LICENSE"]) {
  copyFileSync(join("../..", file), join("dist", basename(file)));
}
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", licenceNotices(bundles));
