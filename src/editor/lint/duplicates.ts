import { placeOf } from "../../base/diagnostics/source.js";
import { remember } from "../../base/support/collections.js";
import type { Analysis } from "../../language/analysis/analyse.js";
import { kindOf } from "../../language/definitions/kinds.js";
import { type Step, stepsOf } from "../../language/ir/report.js";
import type { Finding } from "../../language/lint/finding.js";

export function sameHashes({ report, root }: Analysis): Finding[] {
  const steps: Step[] = [...stepsOf(report), ...report.reconciliations];
  const hashes = new Map(steps.map(({ stepId, hash }) => [stepId, hash]));
  const settings = new Map<Step, readonly unknown[]>(
    report.definitions.map((each) => [each, kindOf(each).settingsOutsideHash(each)]),
  );
  const firsts = new Map<string, Step>();
  return steps.flatMap((step): Finding[] => {
    const { name, span, hash, uses } = step;
    // `signal v = speed` is meant to be the same.
    if (span.source !== root.source || uses.some((used) => hashes.get(used) === hash)) return [];
    const first = remember(firsts, [hash, ...(settings.get(step) ?? [])].join(), () => step);
    if (first === step) return [];
    const isLoop = first.span === span;
    return [
      {
        kind: "sameHash",
        message: `\`${name}\` has the same definition hash as \`${first.name}\` (${placeOf(first.span)}), so both compute the same.`,
        span,
        fix: isLoop
          ? "Use the loop's variable in it, or move it out of the loop."
          : "If it is a copy, change what should differ.",
      },
    ];
  });
}
