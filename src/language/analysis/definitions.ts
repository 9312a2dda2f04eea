import { fail } from "../../base/diagnostics/diagnostic.js";
import { present } from "../../base/support/collections.js";
import { apply, input, orElse, when } from "../ir/formula.js";
import type { CalculatedChannel, Check, Event, EventType } from "../ir/report.js";
import type { Term } from "../ir/term.js";
import { ALWAYS, reduce, stored } from "../ir/track.js";
import { TYPE } from "../ir/value-type.js";
import { BUILTINS } from "../library/library.js";
import { overSpan, samplesOf } from "../library/views.js";
import type { Context, Naming } from "./context.js";
import { propertyNames } from "./property-names.js";
import type { Placed } from "./scope.js";

const EVENT_TYPES = new Map<string, EventType>([
  ["container", "CONTAINER_EVENT"],
  ["sequence", "SEQUENCE_OF_EVENTS"],
  ["windows", "TIME_WINDOW_EVENT"],
]);

export function buildEvent(
  context: Context,
  term: Term,
  naming: Naming,
  details: Pick<Event, "expression" | "attributes">,
): Event {
  const eventType =
    term.type.shape === "points" ? "POINTS_IN_TIME_EVENT" : (EVENT_TYPES.get(term.operator) ?? "BASIC_EVENT");
  const identity = context.identify("event", naming, { expression: term.hash });
  return { kind: "event", eventType, term, instances: context.coverageOf(term), ...identity, ...details };
}

export function buildChannel(
  context: Context,
  term: Term,
  naming: Naming,
  details: Pick<CalculatedChannel, "expression" | "identity" | "attributes">,
): CalculatedChannel {
  const { library } = context.evaluator;
  const seconds = library.apply(present(BUILTINS.get("duration")), [], new Map([["c", term]]));
  const metrics = [seconds, ...["min", "max", "mean"].map((name) => library.call(name, term))].map(
    ({ formula }) => formula,
  );
  const identity = context.identify("channel", naming, { expression: term.hash });
  const samples = context.memo.of(["samples", term.key], () => stored(samplesOf(term)));
  return { kind: "channel", samples, metrics, ...identity, ...details };
}

export function buildCheck(context: Context, { declaration, scope }: Placed<"check">, naming: Naming): Check {
  const term = context.typed(declaration.value, scope, [TYPE.condition, TYPE.intervals, TYPE.boolean], "A check");
  const properties = context.properties(scope, declaration.properties, propertyNames("check"));
  const threshold = Number(properties.constant("threshold", TYPE.percentage)?.constant ?? 100);
  if (threshold < 0 || threshold > 100) {
    fail("invalidValue", "A threshold lies between 0% and 100%.", properties.spanOf("threshold"));
  }
  const ticks = context.memo.of(["check", term.key], () => {
    const holds = overSpan(term);
    return [holds, apply("not", holds)].map((truth) => orElse(input(reduce(when(truth, 1), ALWAYS, "ticks")), 0));
  });
  // The verdict is drawn from the stored times on every run, so the threshold is no part of the hash.
  return {
    kind: "check",
    ...context.identify("check", naming, { expression: term.hash }),
    metrics: ticks,
    threshold,
    perContainer: properties.flag("per_container"),
    severity: properties.word("severity", ["error", "warning"]),
  };
}
