import { mapValues } from "./values.js";

/** A label that is missing or empty is none. */
export function states(_, x, values, labels) {
  const pairs = values?.value.map(({ value }, index) => [value, labels.value[index].value]) ?? x.stored.states;
  const labelOf = (value) => pairs.find(([each, label]) => each === value && label)?.[1] ?? String(value);
  return mapValues({ type: "text signal", samples: x.samples }, labelOf);
}
