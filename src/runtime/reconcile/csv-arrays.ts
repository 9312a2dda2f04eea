/** The elements of an array, as text. */
export type ArrayCell = readonly (string | null | ArrayCell)[];

const TOKEN = /[ \t\r\n]*(?:([{},])|"((?:[^"\\]|\\.)*)"|([^{},"\\]+))/gsy;

/** Reads PostgreSQL's spelling of an array, such as `{{1,NULL},{"a b","\""}}`. Undefined if the text is none. */
export function arrayIn(text: string): ArrayCell | undefined {
  const outermost: ArrayCell[] = [];
  const open: (string | null | ArrayCell)[][] = [outermost];
  let previous = ",";
  let length = 0;
  for (const [token, sign = "element", quoted, bare = ""] of text.matchAll(TOKEN)) {
    const expectsElement = previous === "," || previous === "{";
    const isInPlace = sign === "}" ? previous !== "," : (sign === ",") !== expectsElement;
    const isOutside = open.length === 1 && (sign !== "{" || length > 0);
    if (!isInPlace || isOutside) return undefined;
    if (sign === "{") {
      const inner: ArrayCell[] = [];
      open.at(-1)?.push(inner);
      open.push(inner);
    }
    if (sign === "}") open.pop();
    if (sign === "element") open.at(-1)?.push(quoted?.replace(/\\(.)/gs, "$1") ?? bareElement(bare));
    previous = sign;
    length += token.length;
  }
  return length === text.length && open.length === 1 ? outermost[0] : undefined;
}

function bareElement(written: string): string | null {
  const text = written.replace(/(?<![ \t\r\n])[ \t\r\n]+$/, "");
  return text.toUpperCase() === "NULL" ? null : text;
}
