/** Text with places where it may break, after Wadler's "prettier printer". */
export type Doc =
  | string
  | readonly Doc[]
  /** Prints `flat` if its group fits on the line, and otherwise a line end. Without `flat`, it is always a line end. */
  | { readonly kind: "line"; readonly flat?: string }
  | { readonly kind: "if broken"; readonly broken: string; readonly flat: string }
  /** A comment counts as having no width, so that it never makes the code before it wrap. */
  | { readonly kind: "comment"; readonly text: string }
  | { readonly kind: "indent"; readonly content: Doc }
  | { readonly kind: "group"; readonly content: Doc; readonly mustBreak: boolean };

export const LINE: Doc = { kind: "line", flat: " " };
export const SOFT_LINE: Doc = { kind: "line", flat: "" };
export const HARD_LINE: Doc = { kind: "line" };

export const indent = (...content: Doc[]): Doc => ({ kind: "indent", content });
export const ifBroken = (broken: string, flat = ""): Doc => ({ kind: "if broken", broken, flat });
export const group = (content: Doc, broken = false): Doc => ({
  kind: "group",
  content,
  mustBreak: broken || breaks(content),
});

const isList = (doc: Doc): doc is readonly Doc[] => Array.isArray(doc);

function breaks(doc: Doc): boolean {
  if (typeof doc === "string") return doc.includes("\n");
  if (isList(doc)) return doc.some(breaks);
  if (doc.kind === "indent") return breaks(doc.content);
  if (doc.kind === "comment") return doc.text.includes("\n");
  return doc.kind === "group" ? doc.mustBreak : doc.kind === "line" && doc.flat === undefined;
}

interface Task {
  readonly doc: Doc;
  readonly depth: number;
  readonly isFlat: boolean;
}

const INDENT = "  ";
const widthOf = (text: string): number => [...text].length;

export function print(root: Doc, width: number): string {
  const output: string[] = [];
  const tasks: Task[] = [{ doc: root, depth: 0, isFlat: false }];
  let column = 0;
  let margin = "";
  const write = (text: string): void => {
    if (text === "") return;
    output.push(margin, text);
    margin = "";
    const lastBreak = text.lastIndexOf("\n");
    column = (lastBreak < 0 ? column : 0) + widthOf(text.slice(lastBreak + 1));
  };
  for (let task = tasks.pop(); task; task = tasks.pop()) {
    const { doc, depth, isFlat } = task;
    if (typeof doc === "string") write(doc);
    else if (isList(doc)) for (const part of doc.toReversed()) tasks.push({ doc: part, depth, isFlat });
    else if (doc.kind === "comment") write(doc.text);
    else if (doc.kind === "if broken") write(isFlat ? doc.flat : doc.broken);
    else if (doc.kind === "indent") tasks.push({ doc: doc.content, depth: depth + 1, isFlat });
    else if (doc.kind === "group") {
      const staysFlat = isFlat || (!doc.mustBreak && fits(doc.content, tasks, width - column));
      tasks.push({ doc: doc.content, depth, isFlat: staysFlat });
    } else if (isFlat && doc.flat !== undefined) write(doc.flat);
    else {
      output.push("\n");
      margin = INDENT.repeat(depth);
      column = margin.length;
    }
  }
  return output.join("");
}

/** Whether `content` on one line, and what follows up to the next place to break, takes at most `room`. */
function fits(content: Doc, following: readonly Task[], room: number): boolean {
  let left = room;
  /** Returns true once it is known whether the content fits. */
  const measure = (doc: Doc, isFlat: boolean): boolean => {
    if (typeof doc === "string") {
      const [line = ""] = doc.split("\n", 1);
      left -= widthOf(line);
      return left < 0 || line !== doc;
    }
    if (isList(doc)) return doc.some((part) => measure(part, isFlat));
    if (doc.kind === "comment") return false;
    if (doc.kind === "if broken") return measure(isFlat ? doc.flat : doc.broken, isFlat);
    if (doc.kind === "line") return !isFlat || doc.flat === undefined || measure(doc.flat, isFlat);
    return measure(doc.content, isFlat);
  };
  if (!measure(content, true)) following.findLast(({ doc, isFlat }) => measure(doc, isFlat));
  return left >= 0;
}
