import { NANOS_PER_UNIT } from "../../../base/support/time.js";
import type { Term } from "../../../language/ir/term.js";
import { literal, union } from "./typescript-text.js";

export const DURATION = `\`\${number}\${${union(Object.keys(NANOS_PER_UNIT).map(literal))}}\``;

/** The type of the values that may replace this default of a param. It follows the rules of `overrideParam`. */
export function paramType({ type, args: [item] }: Term): string {
  if (type.shape === "list") {
    const list = `ReadonlyArray<${item ? paramType(item) : "string | number | boolean"}>`;
    const mayBeRange = item?.type.element === "number" || item?.type.element === "duration";
    return mayBeRange ? `${list} | \`\${string}..\${string}\`` : list;
  }
  switch (type.element) {
    case "number":
    case "boolean":
      return type.element;
    case "duration":
      return "Duration";
    case "percentage":
      return "`${number}%`";
    default:
      return "string";
  }
}
