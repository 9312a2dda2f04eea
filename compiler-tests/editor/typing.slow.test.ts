import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { ROOT } from "../support/environment.js";
import { Editor } from "./client.js";

const EXAMPLES = join(ROOT, "examples");
const FILES = readdirSync(EXAMPLES, { recursive: true }).filter((name) => name.endsWith(".mda"));
const REQUEST_FAILED = -32803;
/** Every prefix is checked and completed; these take turns. */
const OTHERS = [
  "hover",
  "signatureHelp",
  "definition",
  "documentSymbol",
  "semanticTokens/full",
  "codeAction",
  "formatting",
  "prepareRename",
];

/** Single letters, except that a comment, or a sample before a list's last, is pasted whole: their prefixes are all alike. */
const KEYSTROKES = /\/\/.*|\(\d[^()\n]*\), |[\s\S]/gu;

describe("every prefix of an example, typed letter by letter, gets answers", () => {
  let editor;
  beforeAll(async () => {
    editor = await Editor.start(EXAMPLES);
  });
  afterAll(() => editor.stop());

  it.concurrent.each(FILES)("%s", async (file) => {
    // Beside the example, so that what imports that still reads all of it.
    const name = file.replace(/\.mda$/, ".typed.mda");
    let { textDocument, position } = editor.type(name, "‸");
    for (const [index, letter] of readFileSync(join(EXAMPLES, file), "utf8").match(KEYSTROKES).entries()) {
      editor.edit(name, { start: position, end: position }, letter);
      position = editor.documents.get(textDocument.uri).positionAt(Number.MAX_SAFE_INTEGER);
      const params = {
        textDocument,
        position,
        range: { start: position, end: position },
        context: { diagnostics: [] },
        options: {},
      };
      const [completions] = await Promise.all([
        editor.ask("completion", params),
        editor
          .ask(OTHERS[index % OTHERS.length], params)
          .catch((error) => expect(error).toMatchObject({ code: REQUEST_FAILED })),
        editor.diagnostics(name),
      ]);
      expect(completions).toBeInstanceOf(Array);
    }
    expect((await editor.diagnostics(name)).filter(({ severity }) => severity === 1)).toEqual([]);
    expect(editor.complaints).toEqual([]);
    editor.close(name);
  });
});
