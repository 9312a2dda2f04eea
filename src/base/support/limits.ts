/** Far above real use. Past them comes a clear refusal instead of a hang or an overflow. docs/language.md lists them. */
export const LIMITS = {
  fileCharacters: 5_000_000,
  /** Brackets and blocks inside each other. */
  nesting: 100,
  /** Operations stacked on each other, with signals and functions written out. */
  depth: 400,
  /** Expressions evaluated, loop passes and range items, all together. */
  expansion: 500_000,
  declarations: 30_000,
  rangeSteps: 100_000,
  listItems: 500_000,
  lookupPoints: 200_000,
  /** Each operand is an expression in the SQL. Data belongs in a list. */
  callArguments: 10_000,
  bins: 1_000_000,
  /** Windows in one container, or cells in one block of a signal. */
  cells: 10_000_000,
} as const;
