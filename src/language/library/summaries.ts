import { apply } from "../ir/formula.js";
import { NO_FORMULA } from "../ir/term.js";
import { TYPE } from "../ir/value-type.js";
import { type Builtin, constantParameter, optional, parameter } from "./builtin.js";
import { binEdgesIn, CLOSED_SIDES } from "./lists.js";

export const SUMMARY_FUNCTIONS: Builtin[] = [
  {
    name: "bin",
    summary:
      "A key that groups by the bin in which x lies. The edges and `closed` follow the rules of a histogram. The key gives two columns, for the lower and the upper edge.",
    example: [
      "by: { k: bin(x, [0, 3, inf]) }, measures: { seconds: duration() }",
      "[{ k: 0, k_upper: 3, seconds: 4 }, { k: 3, k_upper: inf, seconds: 4 }]",
    ],
    parameters: [
      parameter("x", TYPE.signal, TYPE.number),
      constantParameter("edges", TYPE.list),
      { ...optional(constantParameter("closed", TYPE.text)), words: CLOSED_SIDES },
    ],
    isOnlyForSummary: true,
    // The summary reads the call's arguments itself.
    expand: ({ arg }) => {
      binEdgesIn(arg(1));
      return { type: TYPE.record, formula: NO_FORMULA };
    },
  },
  {
    name: "share",
    summary: "The measure m, divided by its sum over the groups that agree with this one in every key but the last.",
    example: [
      "by: { high: x > 1 }, measures: { part: share(duration()) }",
      "[{ high: false, part: 0.25 }, { high: true, part: 0.75 }]",
    ],
    parameters: [parameter("m", TYPE.number)],
    isOnlyForSummary: true,
    expand: ({ arg }) => {
      const { formula } = arg(0);
      return {
        type: TYPE.number,
        formula: apply("divide", formula, apply("sum_of_siblings", formula)),
        needsPooling: true,
      };
    },
  },
];
