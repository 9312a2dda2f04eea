import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { type CodeAction, CodeActionKind, type Connection, Position } from "vscode-languageserver";
import { toIdentifier } from "../../base/support/text.js";
import { offsetAt } from "./places.js";
import { refuse } from "./refusal.js";
import { sqlAt, stepAt } from "./sql.js";
import type { View } from "./view.js";
import type { Workspace } from "./workspace.js";

export const SHOW_SQL = "mda.showSql";

export function sqlActions(view: View, uri: string, position: Position): CodeAction[] {
  const step = stepAt(view, offsetAt(view.source, position));
  if (!step || step.stepId.startsWith("reconcile:")) return [];
  const title = `Show the SQL of ${step.name}`;
  // As a source action it is listed on request, but lights no bulb on every line.
  return [{ title, kind: CodeActionKind.Source, command: { title, command: SHOW_SQL, arguments: [uri, position] } }];
}

/** Gives the SQL, and has it opened if the editor can do that. */
export async function showSql(
  workspace: Workspace,
  args: readonly unknown[],
  window: Connection["window"] | undefined,
): Promise<string> {
  const [uri, position, target] = args;
  if (typeof uri !== "string" || !Position.is(position) || (target !== undefined && typeof target !== "string"))
    refuse(`${SHOW_SQL} takes a document's URI, a position and optionally a target.`);
  const view = await workspace.view(workspace.pathOf(uri));
  const { name, sql } = await sqlAt(view, offsetAt(view.source, position), target);
  if (!window) return sql;
  const path = join(scratchFolder(), `${toIdentifier(name).slice(0, 100)}.sql`);
  writeFileSync(path, sql);
  await window.showDocument({ uri: pathToFileURL(path).href, takeFocus: true });
  return sql;
}

let scratch: string | undefined;

function scratchFolder(): string {
  if (scratch) return scratch;
  const folder = mkdtempSync(join(tmpdir(), "mda-sql-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  scratch = folder;
  return folder;
}
