import type { Template } from "../../../grammar/syntax-tree.js";

export type * from "../../../grammar/syntax-tree.js";

/** The text of a template without holes. */
export function plainText({ parts }: Template): string | undefined {
  if (parts.length === 1 && typeof parts[0] === "string") return parts[0];
  return parts.every((part) => typeof part === "string") ? parts.join("") : undefined;
}

/** Whether this field of a node holds a place in the file. */
export const isSpanKey = (key: string): boolean => key === "span" || key === "unitSpan";
