import type { RunReport } from "./model.js";
import { renderPage } from "./page/page.js";

export { renderText } from "./text.js";

export function renderJson(report: RunReport): string {
  return `${JSON.stringify(report, null, 2)}\n`;
}

/** The run report as one offline page. A run report holds no results, so only a run's own `report.html` draws them. */
export function renderHtml(report: RunReport): string {
  return renderPage(report);
}
