import {
  type ClientCapabilities,
  CodeActionKind,
  createConnection,
  DidChangeWatchedFilesNotification,
  type ServerCapabilities,
  type TextDocumentIdentifier,
  type TextDocumentPositionParams,
  TextDocumentSyncKind,
  TextDocuments,
} from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { VERSION } from "../../base/version.js";
import type { ProjectOptions } from "../../language/project.js";
import { completions } from "./completion.js";
import { formatting } from "./formatting.js";
import { hover } from "./hover.js";
import { definition, highlights, references } from "./navigation.js";
import { outline } from "./outline.js";
import { offsetAt } from "./places.js";
import { Publisher } from "./publisher.js";
import { quickFixes } from "./quick-fixes.js";
import { prepareRename, rename } from "./rename.js";
import { LEGEND, semanticTokens } from "./semantic-tokens.js";
import { signatureHelp } from "./signatures.js";
import { SHOW_SQL, showSql, sqlActions } from "./sql-command.js";
import type { View } from "./view.js";
import { Workspace } from "./workspace.js";

const CAPABILITIES: ServerCapabilities = {
  textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
  completionProvider: { triggerCharacters: [".", '"', "`", "["] },
  signatureHelpProvider: { triggerCharacters: ["(", ","], retriggerCharacters: [":"] },
  hoverProvider: true,
  definitionProvider: true,
  referencesProvider: true,
  documentHighlightProvider: true,
  renameProvider: { prepareProvider: true },
  documentSymbolProvider: true,
  semanticTokensProvider: { legend: LEGEND, full: true },
  documentFormattingProvider: true,
  codeActionProvider: true,
  executeCommandProvider: { commands: [SHOW_SQL] },
};

const WATCHED = ["**/*.mda", "**/mda.config.json", "**/mda.catalog.json"];

/** Answers an editor on standard input and output, until it says `exit` or goes away. */
export function serve(options: ProjectOptions): void {
  const connection = createConnection(process.stdin, process.stdout);
  const documents = new TextDocuments(TextDocument);
  const workspace = new Workspace(options);
  const publisher = new Publisher(connection, workspace, (uri) => documents.get(uri)?.version);
  let client: ClientCapabilities = {};

  connection.onInitialize(({ capabilities, workspaceFolders, rootUri }) => {
    client = capabilities;
    const folders = workspaceFolders?.map(({ uri }) => uri) ?? (rootUri ? [rootUri] : []);
    workspace.folders = folders.filter((uri) => uri.startsWith("file:")).map((uri) => workspace.pathOf(uri));
    return { capabilities: CAPABILITIES, serverInfo: { name: "mda", version: VERSION } };
  });
  connection.onInitialized(() => {
    if (!client.workspace?.didChangeWatchedFiles?.dynamicRegistration) return;
    const watchers = WATCHED.map((globPattern) => ({ globPattern }));
    connection.client
      .register(DidChangeWatchedFilesNotification.type, { watchers })
      .catch(() => connection.console.warn("Changes on disk will be noticed only when a file is saved."));
  });

  const reread = (): void => {
    workspace.forgetDisk();
    publisher.schedule(workspace.openPaths);
  };
  documents.onDidChangeContent(({ document }) =>
    publisher.schedule(workspace.update(document.uri, document.getText())),
  );
  documents.onDidClose(({ document: { uri } }) => {
    publisher.schedule(workspace.update(uri, undefined));
    void connection.sendDiagnostics({ uri, diagnostics: [] });
  });
  documents.onDidSave(reread);
  connection.onDidChangeWatchedFiles(reread);

  const inFile =
    <Params extends { textDocument: TextDocumentIdentifier }, Result>(
      answer: (view: View, params: Params) => Result | Promise<Result>,
    ) =>
    async (params: Params): Promise<Result> =>
      answer(await workspace.view(workspace.pathOf(params.textDocument.uri)), params);
  const atCursor = <Params extends TextDocumentPositionParams, Result>(
    answer: (view: View, offset: number, params: Params) => Result | Promise<Result>,
  ): ((params: Params) => Promise<Result>) =>
    inFile((view, params: Params) => answer(view, offsetAt(view.source, params.position), params));

  connection.onCompletion((params) =>
    atCursor((view, offset) => completions(view, offset, params.context?.triggerCharacter))(params),
  );
  connection.onSignatureHelp(atCursor(signatureHelp));
  connection.onHover(atCursor(hover));
  connection.onDefinition(atCursor((view, offset) => definition(view, offset, workspace)));
  connection.onDocumentHighlight(atCursor(highlights));
  connection.onPrepareRename(atCursor(prepareRename));
  // These two must see every file as it is now, even if the editor watches none.
  connection.onReferences((params) => {
    reread();
    return atCursor((view, offset) => references(view, offset, workspace, params.context.includeDeclaration))(params);
  });
  connection.onRenameRequest((params) => {
    reread();
    return atCursor((view, offset) => rename(view, offset, params.newName, workspace))(params);
  });
  connection.onDocumentSymbol(inFile(({ analysis }) => outline(analysis.root.declarations)));
  connection.languages.semanticTokens.on(inFile(semanticTokens));
  connection.onDocumentFormatting(inFile(formatting));
  connection.onCodeAction(
    inFile((view, { textDocument, range, context: { only } }) => [
      ...(!only || only.includes(CodeActionKind.QuickFix) ? quickFixes(view, range, workspace) : []),
      ...(!only || only.includes(CodeActionKind.Source) ? sqlActions(view, textDocument.uri, range.start) : []),
    ]),
  );
  connection.onExecuteCommand(({ arguments: args = [] }) =>
    showSql(workspace, args, client.window?.showDocument?.support ? connection.window : undefined),
  );

  documents.listen(connection);
  connection.listen();
}
