import { textOf } from "../../base/diagnostics/source.js";
import type { Analysis } from "../../language/analysis/analyse.js";
import type { Finding } from "../../language/lint/finding.js";

export function positiveLowerBounds({ report }: Analysis): Finding[] {
  return report.reconciliations
    .flatMap(({ mismatches }) => mismatches.filter(({ lower }) => Number(lower) > 0))
    .map(({ span }) => {
      const [number] = /^[\d_]+(?:\.[\d_]+)?(?=%?\s*\.\.)/.exec(textOf(span)) ?? [];
      return {
        kind: "positiveLowerBound",
        message: "This lower bound is above 0, so a few mismatches fail where more would pass.",
        span,
        fix: "Start the range at 0.",
        repair: number
          ? { title: "Start at 0", span: { ...span, end: span.start + number.length }, text: "0" }
          : undefined,
      };
    });
}
