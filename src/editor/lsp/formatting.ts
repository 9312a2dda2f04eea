import type { TextEdit } from "vscode-languageserver";
import { MdaError } from "../../base/diagnostics/diagnostic.js";
import { formatted } from "../formatter/files.js";
import { rangeOf } from "./places.js";
import type { View } from "./view.js";

/** One edit, over the lines that differ. A file with errors gets none; its diagnostics say why. */
export function formatting({ analysis, source }: View): TextEdit[] {
  let text: string;
  try {
    text = formatted(analysis);
  } catch (error) {
    if (error instanceof MdaError) return [];
    throw error;
  }
  if (text === source.text) return [];
  const [before, after] = [source.text, text].map((each) => each.split(/(?<=\n)/)) as [string[], string[]];
  let [head, tail] = [0, 0];
  while (head < Math.min(before.length, after.length) && before[head] === after[head]) head++;
  while (tail < Math.min(before.length, after.length) - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const [start, end] = [head, before.length - tail].map((count) => before.slice(0, count).join("").length) as [
    number,
    number,
  ];
  return [{ range: rangeOf({ source, start, end }), newText: after.slice(head, after.length - tail).join("") }];
}
