import type { ClientRequest, Agent as HttpAgent } from "node:http";
import { request } from "node:https";
import { buffer } from "node:stream/consumers";
import { ProxyAgent } from "proxy-agent";
import { messageOf } from "../../base/support/text.js";
import { EngineError } from "../engine.js";

/** No call waits for a statement or a job, so a silence this long means that the peer is gone. */
export const SILENCE_MS = 120_000;
const UNTRUSTED = /CERT|UNABLE_TO_VERIFY/;

export interface Call {
  readonly method?: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: string;
  readonly signal?: AbortSignal;
}

/** Connects to one host over TLS, through `HTTPS_PROXY` if that is set, and refuses wherever else a redirect leads. */
export class HostAgent extends ProxyAgent {
  constructor(readonly origin: string) {
    super({ keepAlive: true });
  }

  override async connect(sent: ClientRequest, options: Parameters<ProxyAgent["connect"]>[1]): Promise<HttpAgent> {
    const { origin } = new URL(`${options.secureEndpoint ? "https" : "http"}://${sent.getHeader("host")}`);
    if (origin !== this.origin) throw new Error(`it redirects to ${origin}, where mda does not follow`);
    return super.connect(sent, options);
  }

  override destroy(): void {
    this.httpsAgent.destroy();
    super.destroy();
  }

  /** Sends one request and reads its whole reply. Redirects are returned, not followed. */
  async send(path: string, { method = "GET", headers, body, signal }: Call): Promise<Response> {
    const options = { agent: this, method, headers: { "user-agent": "mda", ...headers }, signal, timeout: SILENCE_MS };
    try {
      return await new Promise((resolve, reject) => {
        const sent = request(new URL(path, this.origin), options, (reply) => {
          const headers = Object.entries(reply.headers).map(([name, value]): [string, string] => [name, String(value)]);
          buffer(reply)
            .then((bytes) => resolve(new Response(bytes.length ? bytes : null, { status: reply.statusCode, headers })))
            .catch(reject);
        });
        sent.on("timeout", () => sent.destroy(new Error("it does not answer")));
        sent.on("error", reject).end(body);
      });
    } catch (error) {
      signal?.throwIfAborted();
      throw unreachable(error);
    }
  }
}

export function unreachable(error: unknown): EngineError {
  const { code = "" } = error as NodeJS.ErrnoException;
  const reason = messageOf(error).replace(/^request to \S+ failed, reason: /, "") || code;
  const advice = UNTRUSTED.test(code) ? ". If a proxy signs your traffic, name its CA in NODE_EXTRA_CA_CERTS" : "";
  return new EngineError(`${reason}${advice}`, "lost");
}
