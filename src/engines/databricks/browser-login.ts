import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { fail } from "../../base/diagnostics/diagnostic.js";
import { requestToken, type Token } from "./oauth.js";
import type { HostAgent } from "./transport.js";

/** The public client that every workspace knows, and the ports to which it may redirect. */
const CLIENT_ID = "databricks-cli";
const [FIRST_PORT, LAST_PORT] = [8020, 8040];
const PATIENCE_MS = 300_000;

/** The authorization code flow with PKCE. The browser opens only if `previous` cannot be refreshed. */
export async function browserToken(
  agent: HostAgent,
  clientId: string | undefined,
  previous: Token | undefined,
  signal: AbortSignal | undefined,
): Promise<Token> {
  const client_id = clientId ?? CLIENT_ID;
  const refresh_token = previous?.refreshToken;
  if (refresh_token) {
    const token = await requestToken(agent, { grant_type: "refresh_token", client_id, refresh_token }, signal);
    if (typeof token !== "string") return { ...token, refreshToken: token.refreshToken ?? refresh_token };
  }
  const [code_verifier, state] = [randomBytes(32).toString("base64url"), randomBytes(16).toString("base64url")];
  const { server, redirect_uri } = await listen();
  try {
    const query = new URLSearchParams({
      client_id,
      redirect_uri,
      state,
      response_type: "code",
      scope: "all-apis offline_access",
      code_challenge: createHash("sha256").update(code_verifier).digest("base64url"),
      code_challenge_method: "S256",
    });
    show(`${agent.origin}/oidc/v1/authorize?${query}`);
    const answer = await redirected(server, state, signal);
    const code = answer.get("code") ?? refuse(answer.get("error") ?? "no code came back");
    const form = { grant_type: "authorization_code", client_id, code, code_verifier, redirect_uri };
    const token = await requestToken(agent, form, signal);
    return typeof token === "string" ? refuse(token) : token;
  } finally {
    server.close();
  }
}

const refuse = (reason: string): never =>
  fail("loginRefused", `The login in the browser failed: ${reason}.`, undefined, "Run the command again.");

async function listen(): Promise<{ server: Server; redirect_uri: string }> {
  for (let port = FIRST_PORT; port <= LAST_PORT; port++) {
    const server = createServer().listen(port, "127.0.0.1");
    const isFree = await once(server, "listening").catch(() => false);
    if (isFree) return { server, redirect_uri: `http://localhost:${port}` };
  }
  return refuse(`the ports ${FIRST_PORT} to ${LAST_PORT} are all in use`);
}

function show(url: string): void {
  process.stderr.write(`Log in to Databricks at ${url}\n`);
  if (!process.stderr.isTTY) return;
  // Where no browser starts, the address is still there to be copied.
  import("open").then(async ({ default: open }) => (await open(url)).on("error", () => {})).catch(() => {});
}

async function redirected(server: Server, state: string, signal: AbortSignal | undefined): Promise<URLSearchParams> {
  server.on("request", ({ url = "" }, reply) => {
    const answer = new URLSearchParams(url.slice(url.indexOf("?") + 1));
    const isOurs = answer.get("state") === state;
    reply.writeHead(isOurs ? 200 : 404, { "content-type": "text/plain", connection: "close" });
    reply.end(isOurs ? "You can close this tab, and return to mda." : "");
    if (isOurs) server.emit("answer", answer);
  });
  const timer = setTimeout(
    () => server.emit("answer", new URLSearchParams({ error: "it took too long" })),
    PATIENCE_MS,
  );
  const [answer] = await once(server, "answer", { signal }).finally(() => clearTimeout(timer));
  return answer;
}
