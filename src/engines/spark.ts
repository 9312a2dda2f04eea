import { randomUUID } from "node:crypto";
import { Client, credentials, Metadata, type ServiceError, status } from "@grpc/grpc-js";
import { tableFromIPC } from "@uwdata/flechette";
import { fail } from "../diagnostics/diagnostic.js";
import { DIALECTS } from "../sql/dialects.js";
import { messageOf } from "../support/text.js";
import { type Cell, type Engine, EngineError, type Row } from "./engine.js";
import { INTERRUPT_ALL, method, type Response } from "./spark-protocol.js";

const REMOTE = /^sc:\/\/([\w.-]+|\[[\da-fA-F:]+\])(?::(\d{1,5}))?(?:\/?((?:;[\w.-]+=[\x20-\x3a\x3c-\x7e]*)*);?)?$/;
const MISSING = /\[(PATH_NOT_FOUND|TABLE_OR_VIEW_NOT_FOUND|SCHEMA_NOT_FOUND|REQUIRES_SINGLE_PART_NAMESPACE)\]/;
const PATIENCE_MS = 10_000;

/** Apache Spark over Spark Connect. */
export class SparkEngine implements Engine {
  readonly dialect = DIALECTS.spark;
  readonly address: string;
  lastQueryId: string | null = null;
  private readonly client: Client;
  private readonly headers = new Metadata();
  private readonly session: object;
  private readonly secrets: string[];

  /** `remote` is `sc://host:port/;key=value;…`. Keys that Spark does not define are sent as headers. */
  constructor(remote: string) {
    const [, host, port = "15002", settings = ""] =
      REMOTE.exec(remote) ?? fail("invalidConfig", "A Spark Connect address looks like sc://host:15002.");
    const pairs = settings.split(";").slice(1);
    const { token, use_ssl, user_id, session_id, user_agent, grpc_max_message_size, ...headers } = Object.fromEntries(
      pairs.map((pair) => [pair.slice(0, pair.indexOf("=")).toLowerCase(), decode(pair.slice(pair.indexOf("=") + 1))]),
    );
    for (const [key, value] of Object.entries(headers)) this.headers.set(key, value);
    if (token) this.headers.set("authorization", `Bearer ${token}`);
    this.secrets = [token ?? "", ...Object.values(headers)].filter((secret) => secret.length > 3);
    this.address = `sc://${host}:${port}`;
    this.session = { sessionId: randomUUID(), userContext: { userId: user_id ?? "mda" } };
    // A token leaves this machine only over TLS.
    const isLocal = /^(localhost|127\.[\d.]+|\[::1\])$/.test(host ?? "");
    const usesTls = use_ssl === "true" || (token !== undefined && !isLocal);
    this.client = new Client(`${host}:${port}`, usesTls ? credentials.createSsl() : credentials.createInsecure(), {
      "grpc.max_receive_message_length": Number(grpc_max_message_size ?? -1),
      "grpc.primary_user_agent": user_agent ?? "mda",
      "grpc.enable_http_proxy": isLocal ? 0 : 1,
      "grpc.use_local_subchannel_pool": 1,
    });
  }

  async *stream(sql: string, signal?: AbortSignal): AsyncIterable<Row[]> {
    this.lastQueryId = randomUUID();
    const request = {
      ...this.session,
      operationId: this.lastQueryId,
      clientType: "mda",
      plan: { root: { sql: { query: sql } } },
    };
    const call = this.client.makeServerStreamRequest(...method("ExecutePlan"), request, this.headers);
    // Waiting for the server to end the call means that the statement has really stopped.
    const timers: NodeJS.Timeout[] = [];
    const interrupt = (): void => {
      timers.push(setInterval(() => void this.send("Interrupt", { interruptType: INTERRUPT_ALL }), 200));
      timers.push(setTimeout(() => call.cancel(), PATIENCE_MS));
    };
    signal?.addEventListener("abort", interrupt);
    try {
      for await (const { arrowBatch } of call as AsyncIterable<Response>) {
        if (arrowBatch) yield readBatch(arrowBatch.data);
      }
    } catch (error) {
      throw this.translate(error);
    } finally {
      for (const timer of timers) clearTimeout(timer);
      signal?.removeEventListener("abort", interrupt);
    }
  }

  async close(): Promise<void> {
    await this.send("ReleaseSession", {});
    this.client.close();
  }

  /** Best effort: the server may be gone. */
  private send(name: "Interrupt" | "ReleaseSession", fields: object): Promise<void> {
    const options = { deadline: Date.now() + PATIENCE_MS };
    return new Promise((resolve) => {
      this.client.makeUnaryRequest(...method(name), { ...this.session, ...fields }, this.headers, options, () =>
        resolve(),
      );
    });
  }

  private translate(error: unknown): EngineError {
    const { code, details = messageOf(error) } = error as Partial<ServiceError>;
    // Spark appends the query and its plan, which can be very long.
    const [brief = ""] = details.split(/;?\n(?:== SQL|'?[A-Z]\w+ [['`]|\+- )/);
    const message = this.secrets.reduce((text, secret) => text.replaceAll(secret, "[redacted]"), brief);
    return new EngineError(
      message,
      code === status.UNAVAILABLE ? "lost" : MISSING.test(message) ? "missing" : "failed",
    );
  }
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text).replace(/[^\x20-\x7e]/g, encodeURIComponent);
  } catch {
    return text;
  }
}

function readBatch(data: Uint8Array): Row[] {
  // The copy aligns the bytes for typed arrays.
  const table = tableFromIPC(Uint8Array.from(data), { useBigInt: true, useDate: true, useMap: true });
  const toCell = (value: unknown): Cell => (ArrayBuffer.isView(value) ? [...(value as Float64Array)] : (value as Cell));
  return table
    .toArray()
    .map((row) => Object.fromEntries(Object.entries(row).map(([name, value]) => [name, toCell(value)])));
}
