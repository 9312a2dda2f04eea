import type { Unit } from "../../base/units/unit.js";

/** How a value lies in time, or which collection it is. */
export type Shape =
  /** One value: a constant, or one for each container or instance. */
  | "single"
  /** A value that changes over time, and may have gaps. */
  | "signal"
  /** A value at each of some instants. */
  | "point signal"
  /** Spans of time, which may touch or overlap. */
  | "intervals"
  /** Instants. */
  | "points"
  | CollectionShape;

const COLLECTION_SHAPES = ["list", "tuple", "record"] as const;
export type CollectionShape = (typeof COLLECTION_SHAPES)[number];

/** What a constant can be. */
export type ConstantElement = "number" | "boolean" | "text" | "duration" | "percentage" | "time" | "null";

/** What each single value is. */
export type Element =
  | ConstantElement
  /** A tag or a metric, before its use decides whether it is read as a number, as text or as a time. */
  | "attribute"
  /** Intervals and points carry no value, and each item of a collection has a type of its own. */
  | "none";

/** Compare types with `hasType` or `isSameType`, never with `===`: equal types need not be one object. */
export interface ValueType {
  readonly shape: Shape;
  readonly element: Element;
  /** Only what stems from `to`, or from a constant with a unit, has one. A signal's `unit:` is just a label. */
  readonly unit?: Unit;
}

export function valueType(shape: Shape, element: Element = "none"): ValueType {
  return { shape, element };
}

/** Names for the types that parameters and properties accept. */
export const TYPE = {
  number: valueType("single", "number"),
  boolean: valueType("single", "boolean"),
  text: valueType("single", "text"),
  duration: valueType("single", "duration"),
  percentage: valueType("single", "percentage"),
  time: valueType("single", "time"),
  attribute: valueType("single", "attribute"),
  signal: valueType("signal", "number"),
  condition: valueType("signal", "boolean"),
  textSignal: valueType("signal", "text"),
  pointSignal: valueType("point signal", "number"),
  textPointSignal: valueType("point signal", "text"),
  intervals: valueType("intervals"),
  points: valueType("points"),
  list: valueType("list"),
  record: valueType("record"),
} as const;

/** Whether the shape and the element agree. The unit does not decide where a value may stand. */
export const isSameType = (a: ValueType, b: ValueType): boolean => a.shape === b.shape && a.element === b.element;

export const includesType = (types: readonly ValueType[], type: ValueType): boolean =>
  types.some((each) => isSameType(each, type));

/** Whether a value has one of these types. */
export const hasType = (value: { readonly type: ValueType }, ...types: readonly ValueType[]): boolean =>
  includesType(types, value.type);

export const isCollection = ({ shape }: ValueType): boolean => COLLECTION_SHAPES.some((each) => each === shape);

/** What the manual and an editor call a type: `number`, `condition`, `text point signal`. */
export function typeName({ shape, element }: ValueType): string {
  if (shape === "single") return element === "text" ? "string" : element === "attribute" ? "tag or metric" : element;
  if (shape === "signal" && element === "boolean") return "condition";
  return element === "number" || element === "none" ? shape : `${element} ${shape}`;
}

/** A type as it stands in a sentence: `a number`, `true or false`, `intervals`. */
export function describeType(type: ValueType): string {
  if (isSameType(type, TYPE.boolean)) return "true or false";
  const takesNoArticle = type.shape === "intervals" || type.shape === "points" || type.element === "null";
  return takesNoArticle ? typeName(type) : `a ${typeName(type)}`;
}

/**
 * The text that stands for a type in the hash of a constant, of a collection, and of a tag or metric that is read as
 * that type. Definition hashes are built from these hashes and are stored, so no text here may ever change.
 */
export const HASHED_TYPE_NAMES: Readonly<Record<ConstantElement | CollectionShape, string>> = {
  number: "number",
  boolean: "boolean",
  text: "string",
  duration: "duration",
  percentage: "percentage",
  time: "time",
  null: "null",
  list: "list",
  tuple: "tuple",
  record: "record",
};
