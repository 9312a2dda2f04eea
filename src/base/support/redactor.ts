import { literalPattern } from "./text.js";

const REDACTED = "[redacted]";
/** A shorter secret is replaced only where it stands alone: `7` must not spoil `MDA407`. */
const LENGTH_TO_MATCH_INSIDE_WORDS = 6;

/** Returns a function that hides these secrets in a text, also where they were quoted for JSON or SQL. */
export function redactor(secrets: readonly string[]): (text: string) => string {
  const spellings = secrets
    .filter((secret) => secret.trim() !== "")
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1), secret.replaceAll("'", "''")])
    .sort((a, b) => b.length - a.length)
    .map((secret) => {
      const escaped = literalPattern(secret);
      return secret.length >= LENGTH_TO_MATCH_INSIDE_WORDS
        ? escaped
        : `(?<![\\p{L}\\p{N}])${escaped}(?![\\p{L}\\p{N}])`;
    });
  if (spellings.length === 0) return (text) => text;
  const pattern = new RegExp(spellings.join("|"), "gu");
  return (text) => text.replace(pattern, REDACTED);
}
