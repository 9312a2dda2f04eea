import { type Diagnostic, diagnostic, hasErrors } from "../../base/diagnostics/diagnostic.js";
import { uniqueBy } from "../../base/support/collections.js";
import { compareText } from "../../base/support/text.js";
import type { Catalog } from "../../compiler/snapshot/saved-snapshot.js";
import { Analysis, type AnalysisInput } from "../../language/analysis/analyse.js";
import type { Repair } from "../../language/lint/finding.js";
import { misleadingFigures } from "../../language/lint/misleading.js";
import { withoutSilenced } from "../../language/lint/silencing.js";
import { checkTests } from "../../language/test-blocks/cases.js";
import { catalogFor } from "./catalog.js";
import { missingChannels, missingTags } from "./channels.js";
import { checksOfInstances } from "./checks.js";
import { emptyBins, impossibleConditions } from "./conditions.js";
import { sameHashes } from "./duplicates.js";
import { floatEqualities } from "./floats.js";
import { Implications } from "./implications.js";
import type { Importers } from "./importers.js";
import { unknownLabels } from "./labels.js";
import { samplingDependence } from "./sampling.js";
import { contradictedUnits, unfitStoredUnits } from "./stored-units.js";
import { positiveLowerBounds } from "./thresholds.js";
import { unusedDefinitions, unusedVariables } from "./unused.js";

/** All that `mda check` and an editor know of a file. */
export interface Inspection {
  readonly analysis: Analysis;
  readonly catalog: Catalog | undefined;
  /** The diagnostics of the analysis and of the lints, in order of position. */
  readonly diagnostics: readonly Diagnostic[];
  readonly repairs: ReadonlyMap<Diagnostic, Repair>;
}

/** A file's analysis, with the mistakes of its tests. */
export function analyseWithTests(input: AnalysisInput): Analysis {
  const analysis = new Analysis(input);
  checkTests(analysis);
  return analysis;
}

export function inspect(input: AnalysisInput, importers: Importers): Inspection {
  const analysis = analyseWithTests(input);
  const { diagnostics: own, root } = analysis;
  const { catalog, problem } = catalogFor(input.settings);
  const implications = new Implications();
  const ofThisFile = [
    // With errors, nothing is reported as unused: its only use may be in a declaration that has one.
    ...(hasErrors(own) ? [] : unusedDefinitions(analysis, () => importers.of(root.source.path).length > 0)),
    ...unusedVariables(analysis),
    ...unknownLabels(analysis, catalog),
    ...impossibleConditions(analysis, implications),
    ...floatEqualities(analysis),
    ...emptyBins(analysis, implications),
    ...sameHashes(analysis),
    ...samplingDependence(analysis),
    ...positiveLowerBounds(analysis),
    ...checksOfInstances(analysis),
    ...misleadingFigures(analysis),
  ].filter(({ span }) => span.source === root.source);
  // An imported channel counts too, since the run would fail on it.
  const ofChannels = catalog
    ? [
        ...missingChannels(analysis, catalog),
        ...missingTags(analysis, catalog),
        ...contradictedUnits(analysis, catalog),
        ...unfitStoredUnits(analysis, catalog),
      ]
    : [];
  // A finding that a loop repeats is reported once.
  const distinct = uniqueBy(
    [...ofThisFile, ...ofChannels],
    ({ kind, span }) => `${kind} ${span.start} ${span.end} ${span.source.path}`,
  );

  const repairs = new Map<Diagnostic, Repair>();
  const lints = withoutSilenced(analysis, distinct).map(({ kind, message, span, fix, repair }) => {
    const found = diagnostic(kind, message, span, fix);
    if (repair) repairs.set(found, repair);
    return found;
  });
  if (problem) lints.push(diagnostic("unreadableSnapshot", problem, undefined, "Run `mda catalog` again."));
  const diagnostics = [...own, ...lints].sort(
    ({ position: a }, { position: b }) => compareText(a?.file ?? "", b?.file ?? "") || (a?.line ?? 0) - (b?.line ?? 0),
  );
  return { analysis, catalog, diagnostics, repairs };
}
