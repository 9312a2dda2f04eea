import { fail } from "../../base/diagnostics/diagnostic.js";
import { apply, constant, type Formula } from "../ir/formula.js";
import { TYPE } from "../ir/value-type.js";
import { type Builtin, constantParameter, optional, parameter } from "./builtin.js";
import { readAs } from "./sources.js";

/** The zone's name as both engines know it. They read offsets differently, and `BST` would be taken for Bangladesh. */
function zoneNamed(name: string): string {
  try {
    if (/^utc$|\//i.test(name)) return new Intl.DateTimeFormat("en", { timeZone: name }).resolvedOptions().timeZone;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  return fail(
    "invalidValue",
    `\`${name}\` is not the name of a time zone.`,
    undefined,
    'Write one such as "Europe/Berlin".',
  );
}

function period(name: string, described: string, result: string, textOf: (day: Formula) => Formula): Builtin {
  return {
    name,
    summary: `The ${described} of a time, such as \`metric.start_ts\`, as text like \`${result}\`. It is that in UTC, unless \`time_zone\` names another zone.`,
    example: [`${name}(@2017-07-12T23:00:00Z, time_zone: "Europe/Berlin") == "${result}"`, "true"],
    parameters: [parameter("t", TYPE.time, TYPE.attribute), optional(constantParameter("time_zone", TYPE.text))],
    expand: ({ arg, options }) => {
      const zone = zoneNamed(String(options.get("time_zone")?.constant ?? "UTC"));
      return { type: TYPE.text, formula: textOf(apply("local_day", readAs(arg(0), "time").formula, constant(zone))) };
    },
  };
}

const startOfDate =
  (characters: bigint) =>
  (day: Formula): Formula =>
    apply("date_text", day, characters);

export const CALENDAR: Builtin[] = [
  period("year", "year", "2017", startOfDate(4n)),
  period("month", "month", "2017-07", startOfDate(7n)),
  period("week", "ISO week", "2017-W28", (day) => apply("week_text", day)),
  period("day", "date", "2017-07-13", startOfDate(10n)),
];
