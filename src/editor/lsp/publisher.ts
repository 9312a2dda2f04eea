import type { Connection } from "vscode-languageserver";
import { messageOf } from "../../base/support/text.js";
import { shown } from "./diagnostics.js";
import type { Workspace } from "./workspace.js";

/** Long enough for edits that are already on their way to arrive, and too short to notice. */
const PAUSE_MS = 3;

/** Sends the diagnostics of open files, and skips versions that a later edit has overtaken. */
export class Publisher {
  private waiting = new Set<string>();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly workspace: Workspace,
    private readonly versionOf: (uri: string) => number | undefined,
  ) {}

  /** Queues these files in this order, ahead of those that were already waiting. */
  schedule(paths: readonly string[]): void {
    this.waiting = new Set([...paths, ...this.waiting]);
    clearTimeout(this.timer);
    if (this.waiting.size > 0) this.timer = setTimeout(() => void this.publishNext(), PAUSE_MS);
  }

  private async publishNext(): Promise<void> {
    const { connection, workspace } = this;
    const [path = ""] = this.waiting;
    this.waiting.delete(path);
    try {
      if (!workspace.openPaths.includes(path)) return;
      const uri = workspace.uriOf(path);
      const [version, pending] = [this.versionOf(uri), workspace.view(path)];
      const view = await pending;
      if (!workspace.isCurrent(path, pending)) return;
      await connection.sendDiagnostics({
        uri,
        version,
        diagnostics: view.diagnostics.map((each) => shown(view, each, workspace)),
      });
    } catch (error) {
      connection.console.error(`Cannot check ${path}: ${messageOf(error)}`);
    } finally {
      this.schedule([]);
    }
  }
}
