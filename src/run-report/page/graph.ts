import { largest } from "../../base/support/collections.js";
import type { RunReport, UnitReport } from "../model.js";
import { count } from "../wording.js";
import { type Html, html, toneOf } from "./html.js";

// The plan units are drawn one below the other, in the order in which they ran. The arrows between them are drawn in
// vertical lanes on the left, so that they cross no box.

const [WIDTH, LANE_WIDTH, NAME_WIDTH, LINE_HEIGHT, PADDING, GAP, CORNER] = [1100, 12, 262, 22, 3, 6, 5];
/** The font is monospaced, so the width of a label can be computed without a browser. */
const CHARACTER_WIDTH = 7.3;
const MOST_STEPS = 16;
const MOST_UNITS = 200;

const shortened = (text: string, length: number): string =>
  [...text].length > length ? `${[...text].slice(0, length - 1).join("")}…` : text;

/** For each plan unit, the positions of those that wait for it. A dependency that follows from others is left out. */
function dependantsOf(units: readonly UnitReport[]): number[][] {
  const ancestors = new Map<string, Set<string>>();
  for (const { unit_id, depends_on } of units)
    ancestors.set(unit_id, new Set(depends_on.flatMap((id) => [id, ...(ancestors.get(id) ?? [])])));
  const waitsFor = ({ depends_on }: UnitReport, id: string): boolean =>
    depends_on.includes(id) && !depends_on.some((other) => ancestors.get(other)?.has(id));
  return units.map(({ unit_id }) => units.flatMap((other, index) => (waitsFor(other, unit_id) ? [index] : [])));
}

/** Each plan unit takes the innermost free lane, and keeps it down to the last one that waits for it. */
function lanesOf(dependants: readonly number[][]): number[] {
  const busyUntil: number[] = [];
  return dependants.map((targets, position) => {
    const lane = [...busyUntil, position].findIndex((end) => end <= position);
    busyUntil[lane] = largest(targets);
    return lane;
  });
}

/** Draws a plan unit's steps as small labelled boxes, line by line. If there are too many, signals are left out first. */
function chipsOf(
  { step_ids }: UnitReport,
  statuses: Map<string, string>,
  width: number,
): { chips: Html[]; lines: number } {
  const ids = step_ids.toSorted((a, b) => Number(a.startsWith("signal:")) - Number(b.startsWith("signal:")));
  const labels = [
    ...ids.slice(0, MOST_STEPS),
    ...(ids.length > MOST_STEPS ? [`and ${count(ids.length - MOST_STEPS)} more`] : []),
  ];
  let [x, line] = [NAME_WIDTH, 0];
  const chips = labels.map((label) => {
    const text = shortened(label, 48);
    const chipWidth = Math.round([...text].length * CHARACTER_WIDTH) + 24;
    if (x + chipWidth > width - PADDING && x > NAME_WIDTH) [x, line] = [NAME_WIDTH, line + 1];
    const place = `translate(${x} ${PADDING + line * LINE_HEIGHT + 1})`;
    x += chipWidth + PADDING;
    const status = statuses.get(label);
    return html`<g class="step ${toneOf(status ?? "skipped")}" transform="${place}"><title>${label} ${status}</title><rect width="${chipWidth}" height="${LINE_HEIGHT - 2}" rx="3"/><circle cx="9" cy="10" r="3"/><text x="17" y="14">${text}</text></g>`;
  });
  return { chips, lines: line + 1 };
}

/** Draws the plan units, with their steps inside them. */
export function unitGraph({ units: all, steps }: RunReport): Html {
  const units = all.slice(0, MOST_UNITS);
  const dependants = dependantsOf(units);
  const lanes = lanesOf(dependants);
  const margin = (largest(lanes) + 2) * LANE_WIDTH;
  const width = Math.max(WIDTH - margin, 3 * NAME_WIDTH);
  const statuses = new Map(steps.map(({ step_id, status }) => [step_id, status]));
  const tops: number[] = [];
  let bottom = 0;
  const boxes = units.map((unit) => {
    const { chips, lines } = chipsOf(unit, statuses, width);
    const [top, height] = [bottom, lines * LINE_HEIGHT + 2 * PADDING];
    tops.push(top);
    bottom += height + GAP;
    return html`<g class="${toneOf(unit.status)}" transform="translate(0 ${top})"><title>${unit.unit_id} ${unit.status}</title><rect class="unit" width="${width}" height="${height}" rx="5"/><text x="10" y="18">${shortened(unit.unit_id, 34)}</text>${chips}</g>\n`;
  });
  const edges = dependants.map((targets, source) =>
    targets.map((target) => {
      const x = -((lanes[source] ?? 0) + 1.5) * LANE_WIDTH;
      const [leaves, arrives] = [(tops[source] ?? 0) + 21, (tops[target] ?? 0) + 8];
      const down = `M0 ${leaves}H${x + CORNER}Q${x} ${leaves} ${x} ${leaves + CORNER}V${arrives - CORNER}`;
      return html`<path d="${down}Q${x} ${arrives} ${x + CORNER} ${arrives}H-1m-4 -3l4 3l-4 3"/>`;
    }),
  );
  const cut = all.length > units.length && ` These are the first ${MOST_UNITS} of ${count(all.length)}.`;
  return html`<small>What the engine ran, each unit with the steps that were fused into it. Point at one to see which units wait for it.${cut}</small><div class="scroll"><svg class="graph" viewBox="${-margin} -1 ${margin + width + 1} ${bottom}" role="img" aria-label="Units and their steps">${boxes.map((box, index) => html`<g>${edges[index]}${box}</g>`)}</svg></div>`;
}
