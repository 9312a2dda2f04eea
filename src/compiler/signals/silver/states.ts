import { CODE_BITS, CODE_SCALE, codeOf } from "../../../language/ir/labels.js";
import type { ChannelUse, Report } from "../../../language/ir/report.js";
import * as S from "../../../sql/build.js";
import type { Expr, Join, Query } from "../../../sql/tree.js";
import type { Lowering } from "../context.js";
import { finite, isPlainNumber } from "./conversions.js";
import { NUMBER_KINDS, type Silver } from "./tables.js";

// Silver's labels for the values of channels, and the way from labels to their codes and back.

export const firstUseOfStates = ({ channels }: Report): ChannelUse | undefined =>
  channels.find(({ track }) => track.selector.hasStates);

/** The same as `codeOf`. */
export function labelCode(label: Expr): Expr {
  const size = 2n ** BigInt(CODE_BITS);
  const bits = S.remainder(S.add(S.remainder(S.call("hash64", label), size), size), size);
  const isNumber = S.and(isPlainNumber(label), S.ne(label, S.text("-0")));
  return S.when(
    isNumber,
    S.tryCast(label, "double"),
    S.multiply(S.cast(S.add(bits, size), "double"), S.double(CODE_SCALE)),
  );
}

/** Rows of `(container_id, key_1…, state_value, state_label)`. Of two labels for one value, the first in order is taken. */
export function storedStates(silver: Silver, use?: ChannelUse): Query {
  const states = silver.open("channel_states", "g", use?.span);
  const identity = {
    container_id: states.containerId,
    ...states.channelKeys,
    state_value: finite(S.cast(states.require("value", NUMBER_KINDS).value, "double")),
  };
  const label = states.text("label");
  return S.select([identity, { state_label: S.call("min", label) }], {
    from: states.from,
    where: S.and(S.isNotNull(identity.state_value), S.ne(label, S.text(""))),
    groupBy: Object.values(identity),
  });
}

/** Gives each channel, by its container and keys, a `label_count` and a `label_version` that changes with its labels. */
export function labelVersions({ report, silver }: Lowering): Query {
  const identity = ["container_id", ...silver.channelKeyNames];
  const hash = S.call("hash64", S.concat(S.cast("state_value", "string"), S.text("|"), "state_label"));
  return S.select([...identity, { label_count: S.call("count", "*"), label_version: S.call("bit_xor", hash) }], {
    from: [storedStates(silver, firstUseOfStates(report)), "x"],
    groupBy: identity,
  });
}

/** Joins the label of `code`, which `text` then gives. `labels` are those of the report, and silver has the others. */
export function decoding(
  { report, silver }: Lowering,
  labels: readonly string[],
  code: S.In,
  alias: string,
): { join: Join; text: Expr } {
  const own = S.typedValues(
    { state_code: "double", state_label: "string" },
    labels.map((label) => ({ state_code: S.double(codeOf(label)), state_label: S.text(label) })),
  );
  const use = firstUseOfStates(report);
  const stored = use && S.select(["state_label"], { from: [storedStates(silver, use), "x"], distinct: true });
  const all = stored
    ? S.unionAll([
        own,
        S.select([{ state_code: labelCode(S.expr("state_label")) }, "state_label"], { from: [stored, "x"] }),
      ])
    : own;
  const byCode = S.select(["state_code", { state_label: S.call("min", "state_label") }], {
    from: [all, "x"],
    groupBy: ["state_code"],
  });
  return {
    join: S.leftJoin(byCode, alias, S.eq(`${alias}.state_code`, code)),
    text: S.call("coalesce", `${alias}.state_label`, S.call("double_text", code)),
  };
}
