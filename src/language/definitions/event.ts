import { type Context, type Naming, sourceText } from "../analysis/context.js";
import type { ValueEntry } from "../analysis/scope.js";
import type { Event, EventType } from "../ir/report.js";
import type { Term } from "../ir/term.js";
import type { DefinitionKind } from "./definition-kind.js";

/** `event name = value` */
export const EVENT: DefinitionKind<Event, ValueEntry> = {
  kind: "event",
  syntax: { keyword: "event", inputs: "none", eventWord: undefined },
  properties: { attributes: { description: "A record that is stored with the event." } },
  idFamily: 1n,
  stepPrefix: "event",
  analyse(context, entry, naming) {
    const { term } = context.evaluator.valueOf(entry);
    const attributes = context.propertiesOf(entry, EVENT.properties).textMap("attributes");
    return eventOfTerm(context, term, naming, { expression: sourceText(entry.declaration.value), attributes });
  },
  tracks: ({ instances }) => [instances],
  formulas: () => [],
  event: () => undefined,
  settingsOutsideHash: () => [],
  resultUnit: () => null,
  test: undefined,
};

/** The type that gold gives an event, by the outermost built-in of its value. */
const EVENT_TYPES = new Map<string, EventType>([
  ["container", "CONTAINER_EVENT"],
  ["sequence", "SEQUENCE_OF_EVENTS"],
  ["windows", "TIME_WINDOW_EVENT"],
]);

export function eventOfTerm(
  context: Context,
  term: Term,
  naming: Naming,
  details: Pick<Event, "expression" | "attributes">,
): Event {
  const isPoints = term.type.shape === "points";
  return {
    ...context.identify(EVENT, naming, { expression: term.hash }),
    ...details,
    eventType: isPoints ? "POINTS_IN_TIME_EVENT" : (EVENT_TYPES.get(term.operator) ?? "BASIC_EVENT"),
    term,
    instances: context.coverageOf(term),
  };
}
