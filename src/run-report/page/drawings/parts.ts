import { plural } from "../../../base/support/text.js";
import type { PagePlacement, ResultHeading } from "../../results.js";
import { duration } from "../../wording.js";
import { type Content, type Html, html } from "../html.js";

// The pieces that several drawings use.

export const nameAndDescription = ({ name, description }: ResultHeading): Html =>
  html`${name}${description && html`<small>${description}</small>`}`;

export const durationOrDash = (seconds: number | null | undefined): string => duration(seconds ?? null) || "–";

/** A card with the result's name, a line that says what it covers, and its `body`. */
export function resultCard(result: ResultHeading & PagePlacement, notes: (string | false)[], body: Content): Html {
  const { name, description, event, containers } = result;
  const scope = [event !== null && `during ${event}`, plural(containers, "container"), ...notes].filter(Boolean);
  return html`<div class="card"><h3>${name}</h3>${description && html`<p>${description}</p>`}<small>${scope.join(" · ")}</small>\n${body}</div>\n`;
}
