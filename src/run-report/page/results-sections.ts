import { groupBy } from "../../base/support/collections.js";
import { plural } from "../../base/support/text.js";
import type { RunReport } from "../model.js";
import type { ChannelResult, EventResult, Result, Results } from "../results.js";
import { channelTable } from "./drawings/channels.js";
import { eventTable } from "./drawings/events.js";
import { histogramCard } from "./drawings/histogram.js";
import { statisticsCard } from "./drawings/statistics.js";
import { summaryCard } from "./drawings/summary.js";
import { type Content, type Html, html, type Section } from "./html.js";

/** Events and channels are rows of a table. Every other result gets a card of its own. */
type CardResult = Exclude<Result, EventResult | ChannelResult>;

/** `chartName` is unique on the page. */
function cardOf(result: CardResult, chartName: string): Html {
  switch (result.kind) {
    case "histogram":
      return histogramCard(result, chartName);
    case "statistics":
      return statisticsCard(result);
    case "summary":
      return summaryCard(result);
  }
}

const boxed = (content: Content): Content => content && html`<div class="card">${content}</div>`;

/** Events come first, then the cards of each page in the order in which they were written, and then channels. */
export function resultSections(report: RunReport, results: Results): Section[] {
  const { shown } = results;
  return [
    { title: "Not updated", content: boxed(staleNote(report, shown)) },
    { title: "Events", content: boxed(eventTable(shown.filter((result) => result.kind === "event"))) },
    ...pageSections(shown.filter((result) => result.kind !== "event" && result.kind !== "channel")),
    { title: "Calculated channels", content: boxed(channelTable(shown.filter((result) => result.kind === "channel"))) },
    { title: "Not shown", content: boxed(omissionNotes(results)) },
  ];
}

function pageSections(results: readonly CardResult[]): Section[] {
  const pages = [...groupBy(results, ({ page }) => page)].sort(([a], [b]) => a - b);
  return pages.map(([page, members]) => ({
    id: `page-${page}`,
    title: members.find(({ pageTitle }) => pageTitle)?.pageTitle ?? (pages.length > 1 ? `Page ${page}` : "Results"),
    content: html`<div class="cards">${members.map((result) => cardOf(result, `chart${results.indexOf(result)}`))}</div>`,
  }));
}

function staleNote({ status, steps }: RunReport, shown: readonly Result[]): Content {
  const shownIds = new Set(shown.map(({ stepId }) => stepId));
  const stale = steps.filter((step) => shownIds.has(step.step_id) && step.status !== "succeeded");
  return (
    status !== "succeeded" &&
    stale.length > 0 &&
    html`<p>These are shown as an earlier run left them: ${stale.map(({ step_id }) => step_id).join(", ")}.</p>`
  );
}

function omissionNotes({ absent, notRemade = [], omitted }: Results): Content {
  const notes = [
    absent.length > 0 && html`<p>These have no rows for their present definition: ${absent.join(", ")}.</p>`,
    notRemade.length > 0 && html`<p>This run has not made these anew: ${notRemade.join(", ")}.</p>`,
    omitted > 0 && html`<p>To keep this page small, it leaves out ${plural(omitted, "definition")}.</p>`,
  ];
  return notes.some(Boolean) && notes;
}
