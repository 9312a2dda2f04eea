import { fail } from "../../base/diagnostics/diagnostic.js";
import { EngineError } from "../engine.js";
import type { HostAgent } from "./transport.js";

export interface Token {
  readonly value: string;
  /** In milliseconds since the epoch. */
  readonly expiresAt: number;
  readonly refreshToken?: string;
}

/** The fields of a JSON object; none if `text` is something else. */
export function fieldsOf(text: string): Readonly<Record<string, unknown>> {
  try {
    return Object(JSON.parse(text));
  } catch {
    return {};
  }
}

/** Asks the workspace's own token endpoint. A refusal is returned, as its reason. */
export async function requestToken(
  agent: HostAgent,
  form: Record<string, string>,
  signal: AbortSignal | undefined,
  headers: Record<string, string> = {},
): Promise<Token | string> {
  const reply = await agent.send("/oidc/v1/token", {
    method: "POST",
    headers: { ...headers, "content-type": "application/x-www-form-urlencoded" },
    body: new URLSearchParams(form).toString(),
    signal,
  });
  if (reply.status === 429 || reply.status >= 500)
    throw new EngineError(`The workspace's login service answers with HTTP ${reply.status}.`, "lost");
  const { access_token, expires_in, refresh_token, error } = fieldsOf(await reply.text());
  if (reply.ok && typeof access_token === "string") {
    return {
      value: access_token,
      expiresAt: Date.now() + 1000 * (Number(expires_in) || 3600),
      refreshToken: typeof refresh_token === "string" ? refresh_token : undefined,
    };
  }
  if (typeof error === "string" || reply.status === 401) return String(error ?? "HTTP 401");
  return fail(
    "invalidWorkspace",
    `${agent.origin} gives no token, but HTTP ${reply.status}.`,
    undefined,
    "Check that this is the address of a workspace, and that its IP access list admits you.",
  );
}
