/** Users' text as TypeScript, where it must stay text. */

export const literal = (text: string): string =>
  JSON.stringify(text).replace(/[\u2028\u2029]/g, (found) => `\\u${found.charCodeAt(0).toString(16)}`);

/** In an object literal, a plain `__proto__` would set the prototype. */
export function key(name: string): string {
  if (name === "__proto__") return `[${literal(name)}]`;
  return /^[A-Za-z_]\w*$/.test(name) ? name : literal(name);
}

/** One line that neither ends its comment nor holds a tag such as `@ts-ignore`. */
export const commentText = (text: string): string =>
  text
    .replace(/[\s\p{Cc}]+/gu, " ")
    .replace(/(?<=\*)\/|@/g, "\\$&")
    .trim();

export const union = (members: readonly string[]): string => [...new Set(members)].join(" | ") || "never";
