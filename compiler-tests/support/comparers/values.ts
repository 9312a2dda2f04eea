/** What a result may be wrongly, beside the number 5 and beside 0. */
export const NOT_FIVE = [5.01, -5, Number.NaN, Infinity, -Infinity, null, undefined, "5", 5n, true, [5]];
export const NOT_ZERO = [0.01, Number.NaN, Infinity, null, undefined, "", "0", 0n, false, []];

const time = (text) => new Date(`2024-01-01T00:00:${text}Z`);

/** Pairs of cells that no comparer may take for the same, in either order. */
export const DIFFERENT_CELLS = [
  ...NOT_FIVE.map((other) => [5, other]),
  ...NOT_ZERO.map((other) => [0, other]),
  [Infinity, -Infinity],
  [Infinity, Number.MAX_VALUE],
  [Infinity, null],
  [Number.NaN, null],
  [null, undefined],
  [null, ""],
  [null, "null"],
  [2n ** 53n, 2n ** 53n + 1n],
  [2n ** 53n + 1n, 2 ** 53],
  [5n, "5"],
  ["a", "A"],
  ["a", "a "],
  [true, false],
  [true, 1],
  [true, "true"],
  [
    [1, 2],
    [2, 1],
  ],
  [
    [1, 2],
    [1, 2, 2],
  ],
  [[1], [Number.NaN]],
  [[Infinity], [null]],
  [[], new Map()],
  [[], {}],
  [new Map([["a", 1]]), new Map([["a", 2]])],
  [new Map([["a", 1]]), new Map([["b", 1]])],
  [new Map([["a", null]]), new Map()],
  [
    { start: 1n, end: 2n },
    { start: 1n, end: 3n },
  ],
  [{ a: null }, { b: null }],
  [time("00.000"), time("00.001")],
  [time("00.000"), time("00.000").toISOString()],
  [time("00.000"), {}],
].flatMap(([a, b]) => [
  [a, b],
  [b, a],
]);

/** A cell of each kind. */
export const CELLS = [5, 0, Infinity, null, 2n ** 60n, "a", false, [1, null], new Map([["a", "b"]]), time("00.5")];
