import { readAs } from "./pointwise.js";
import { scalar } from "./values.js";

const DAY = 86_400_000;

/** The date in a zone, as in `2017-07-13`, which is how Swedish writes it. */
const dateOf = (micros, timeZone) => new Date(Number(micros / 1000n)).toLocaleDateString("sv", { timeZone });

/** An ISO week belongs to the year of its Thursday. */
function weekOf(date) {
  const daysSinceMonday = (new Date(date).getUTCDay() + 6) % 7;
  const thursday = new Date(Date.parse(date) + (3 - daysSinceMonday) * DAY);
  const year = thursday.getUTCFullYear();
  const week = Math.floor((thursday.getTime() - Date.UTC(year, 0, 1)) / (7 * DAY)) + 1;
  return `${year}-W${String(week).padStart(2, "0")}`;
}

const period =
  (ofDate) =>
  ({ named }, t) => {
    const { value } = readAs("time", t);
    return scalar("string", value === null ? null : ofDate(dateOf(value, named.time_zone?.value ?? "UTC")));
  };

export const CALENDAR = {
  year: period((date) => date.slice(0, 4)),
  month: period((date) => date.slice(0, 7)),
  week: period(weekOf),
  day: period((date) => date),
};
