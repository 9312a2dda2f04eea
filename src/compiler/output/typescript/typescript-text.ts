// These functions put users' text into TypeScript source in such a way that it can never become code.

export const literal = (text: string): string =>
  JSON.stringify(text).replace(/[\u2028\u2029]/g, (found) => `\\u${found.charCodeAt(0).toString(16)}`);

/** In an object literal, a plain `__proto__` would set the prototype. */
export function key(name: string): string {
  if (name === "__proto__") return `[${literal(name)}]`;
  return /^[A-Za-z_]\w*$/.test(name) ? name : literal(name);
}

/** Makes one line that cannot close the comment around it, and has no tag such as `@ts-ignore`. */
export const commentText = (text: string): string =>
  text
    .replace(/[\s\p{Cc}]+/gu, " ")
    .replace(/(?<=\*)\/|@/g, "\\$&")
    .trim();

export const union = (members: readonly string[]): string => [...new Set(members)].join(" | ") || "never";
