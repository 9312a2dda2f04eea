import fc from "fast-check";

/** An arbitrary of what `build` makes with a source of choices. A run is too slow for shrinking. */
export const rolled = (build) =>
  fc.noShrink(fc.noBias(fc.gen())).map((generate) => {
    const below = (limit) => generate(fc.nat, limit - 1);
    const between = (low, high) => low + below(high - low + 1);
    return build({
      between,
      pick: (items) => items[below(items.length)],
      chance: (percent) => below(100) < percent,
      several: (low, high, make) => Array.from({ length: between(low, high) }, (_, index) => make(index)),
    });
  });
