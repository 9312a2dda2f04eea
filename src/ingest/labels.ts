// Texts for some of a channel's values either name its states, or mark the values at which a quantity has none.

/** What databases write in place of a unit for a list of states. */
export const isNoUnit = (unit: string): boolean =>
  /^[[(]?(|-+|1|n\/?a|none|no ?unit|unitless|enum(eration)?|sed|bits?|bool(ean)?|flags?|states?|status)[\])]?$/i.test(
    unit,
  );

/** A list of states counts from 0, while special values lie at the ends of a quantity's range. */
export const countsFromZero = (isLabelled: (raw: number) => boolean): boolean => isLabelled(0) && isLabelled(1);
