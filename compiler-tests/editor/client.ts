import { spawn } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { createProtocolConnection, StreamMessageReader, StreamMessageWriter } from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { ROOT } from "../support/environment.js";

const CURSOR = "‸";

/** An editor, as far as the real server process can tell. */
export class Editor {
  documents = new Map();
  /** The latest diagnostics, by URI. */
  published = new Map();
  /** Errors that the server logged, and what it wrote to stderr. */
  complaints = [];
  opened = [];
  registrations = [];
  waiting = new Set();
  version = 0;

  static async start(
    folder,
    { command = [join(ROOT, "dist/src/cli/main.js"), "lsp", "--stdio"], capabilities = {} } = {},
  ) {
    const editor = new Editor(folder, command);
    const { connection } = editor;
    const rootUri = pathToFileURL(folder).href;
    editor.server = await connection.sendRequest("initialize", { processId: process.pid, rootUri, capabilities });
    await connection.sendNotification("initialized", {});
    return editor;
  }

  constructor(folder, command) {
    this.folder = folder;
    this.child = spawn(process.execPath, command, { cwd: folder });
    this.exited = new Promise((resolve) => this.child.on("close", resolve));
    this.child.stderr.on("data", (text) => this.complaints.push(String(text)));
    this.connection = createProtocolConnection(
      new StreamMessageReader(this.child.stdout),
      new StreamMessageWriter(this.child.stdin),
    );
    this.connection.onNotification("textDocument/publishDiagnostics", (params) => {
      this.published.set(params.uri, params);
      for (const wake of this.waiting) wake();
    });
    this.connection.onNotification("window/logMessage", ({ message }) => this.complaints.push(message));
    this.connection.onRequest("window/showDocument", ({ uri }) => ({ success: this.opened.push(uri) > 0 }));
    this.connection.onRequest(
      "client/registerCapability",
      ({ registrations }) => void this.registrations.push(...registrations),
    );
    this.connection.listen();
  }

  uri(name) {
    return name.includes(":") ? name : pathToFileURL(join(this.folder, name)).href;
  }

  /** Opens a file or replaces its text. Gives the place of the mark ‸, which is not part of the text. */
  type(name, marked) {
    const [uri, text, version] = [this.uri(name), marked.replace(CURSOR, ""), ++this.version];
    if (this.documents.has(uri))
      this.notify("didChange", { textDocument: { uri, version }, contentChanges: [{ text }] });
    else this.notify("didOpen", { textDocument: { uri, version, text, languageId: "mda" } });
    const document = TextDocument.create(uri, "mda", version, text);
    this.documents.set(uri, document);
    return { textDocument: { uri }, position: document.positionAt(marked.indexOf(CURSOR)) };
  }

  /** Sends only the change. */
  edit(name, range, text) {
    const [uri, version, contentChanges] = [this.uri(name), ++this.version, [{ range, text }]];
    TextDocument.update(this.documents.get(uri), contentChanges, version);
    this.notify("didChange", { textDocument: { uri, version }, contentChanges });
  }

  close(name) {
    this.documents.delete(this.uri(name));
    this.notify("didClose", { textDocument: { uri: this.uri(name) } });
  }

  notify(method, params) {
    void this.connection.sendNotification(`textDocument/${method}`, params);
  }

  ask(method, params) {
    return this.connection.sendRequest(`textDocument/${method}`, params);
  }

  /** Those of the file's current version, once they meet `isAwaited`. */
  diagnostics(name, isAwaited = () => true) {
    const uri = this.uri(name);
    return new Promise((resolve, reject) => {
      const look = () => {
        const { version, diagnostics } = this.published.get(uri) ?? {};
        if (!diagnostics || version !== this.documents.get(uri)?.version || !isAwaited(diagnostics)) return;
        this.waiting.delete(look);
        resolve(diagnostics);
      };
      this.waiting.add(look);
      look();
      this.exited.then(() => reject(new Error(`The server has ended: ${this.complaints.join("\n")}`)));
    });
  }

  textIn(name, range) {
    return this.documents.get(this.uri(name)).getText(range);
  }

  /** The file's text with the edits made. */
  edited(name, edits) {
    return TextDocument.applyEdits(this.documents.get(this.uri(name)), edits);
  }

  /** Gives the exit status. */
  async stop() {
    await this.connection.sendRequest("shutdown");
    await this.connection.sendNotification("exit");
    const status = await this.exited;
    this.connection.dispose();
    return status;
  }
}
