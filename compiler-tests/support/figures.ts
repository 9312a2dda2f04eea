import { isSameValue, show } from "./compare.js";

/** Impulse publishes its figures rounded. */
const TOLERANCE = { absolute: 1e-3 };

/** A figure is a number or a CSV cell. `Number` alone would read NULL and an empty cell as 0. */
const numberOf = (value) => (typeof value === "string" && value.trim() !== "" ? Number(value) : value);
const agree = (ours, theirs) =>
  Number.isFinite(numberOf(ours)) && isSameValue(numberOf(ours), numberOf(theirs), TOLERANCE);

const groupOf = ({ name, container_id }) => `${name} of ${container_id}`;
const idOf = (figure) => `${groupOf(figure)} at ${figure.key}`;

/** A key may have several, since the instances of a sequence can share their start. */
const valuesAt = (figures, id) =>
  figures
    .filter((figure) => idOf(figure) === id)
    .map(({ value }) => value)
    .sort((a, b) => Number(a) - Number(b));

/**
 * Where our figures differ from the published ones. Both are rows of `{ name, container_id, key, value }`. For the names
 * in `complete`, a container's published list leaves out nothing but zeros.
 */
export function figureDifferences(actual, published, complete) {
  if (published.length === 0) return ["no figure is published"];
  const [ids, groups] = [new Set(published.map(idOf)), new Set(published.map(groupOf))];
  const ofGroups = actual.filter((row) => groups.has(groupOf(row)));
  const wrong = [...ids].flatMap((id) => {
    const [ours, theirs] = [valuesAt(ofGroups, id), valuesAt(published, id)];
    const isRight = ours.length === theirs.length && ours.every((value, index) => agree(value, theirs[index]));
    return isRight ? [] : [`${id}: expected ${show(theirs)}, got ${show(ours)}`];
  });
  const surplus = ofGroups.filter(
    (row) => complete.includes(row.name) && !ids.has(idOf(row)) && numberOf(row.value) !== 0,
  );
  return [...wrong, ...surplus.map((row) => `${idOf(row)}: expected nothing, got ${show(row.value)}`)];
}
