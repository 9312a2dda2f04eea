import { textOf } from "../../base/diagnostics/source.js";
import { at, remember, unique } from "../../base/support/collections.js";
import { didYouMean } from "../../base/support/text.js";
import type { Catalog } from "../../compiler/snapshot/saved-snapshot.js";
import type { Analysis } from "../../language/analysis/analyse.js";
import { codeOf, isCoded } from "../../language/ir/labels.js";
import type { Term } from "../../language/ir/term.js";
import { selectorOf } from "../../language/library/sources.js";
import { type Finding, foundAt } from "../../language/lint/finding.js";
import { quoted } from "../../language/lint/rewriting.js";
import { namesOf, replacing } from "./channels.js";
import { choicesOf } from "./choices.js";

const MOST_LISTED = 20;

export interface Labels {
  /** Without those that hold a sensitive param. */
  readonly texts: readonly string[];
  /** The value can have no other label, apart from a number as text. */
  readonly isComplete: boolean;
  readonly needsSnapshot: boolean;
}

/** The labels that a text signal, or a value that is taken from one, may have. */
export function labelsOf(root: Term, { report }: Analysis, catalog: Catalog | undefined): Labels {
  const reached = new Set([root]);
  for (const term of reached) for (const choice of choicesOf(term) ?? []) reached.add(choice);
  const sources = [...reached].filter((term) => !choicesOf(term));
  const lists = sources.flatMap((term) => listsOf(term, catalog));
  const all = unique(lists.flatMap((list) => list ?? []));
  const texts = all.filter((text) => !report.secrets.some((secret) => secret && text.includes(secret)));
  return {
    texts,
    isComplete: !lists.includes(undefined) && texts.length === all.length,
    needsSnapshot: sources.some(({ operator, options }) => operator === "states" && options.size === 0),
  };
}

/** Undefined stands for labels that are not known. */
function listsOf(
  { operator, args, options, constant }: Term,
  catalog: Catalog | undefined,
): (readonly string[] | undefined)[] {
  if (typeof constant === "string") return [[constant]];
  if (operator !== "states") return [undefined];
  const listed = options.get("labels");
  if (listed) return [listed.args.map((label) => String(label.constant))];
  const selector = selectorOf(at(args, 0));
  const recorded = (selector ? namesOf(selector) : []).filter((name) =>
    catalog?.channels.some((each) => each.name === name),
  );
  const states = catalog?.states ?? {};
  return recorded.length > 0
    ? recorded.map((name) => (Object.hasOwn(states, name) ? states[name] : undefined))
    : [undefined];
}

export function listOfLabels(texts: readonly string[]): string {
  const more = texts.length - MOST_LISTED;
  return texts.slice(0, MOST_LISTED).map(quoted).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

export function unknownLabels(analysis: Analysis, catalog: Catalog | undefined): Finding[] {
  const known = new Map<string, Labels>();
  return analysis.applications.flatMap((application) => {
    const { name, args, span, call } = application;
    const subject = ["==", "!=", "in"].includes(name) ? args.find(isCoded) : undefined;
    if (!subject) return [];
    const { texts, isComplete, needsSnapshot } = remember(known, subject.key, () =>
      labelsOf(subject, analysis, catalog),
    );
    const compared = (name === "in" ? at(args, 1).args : args).flatMap(({ constant }) =>
      typeof constant === "string" ? constant : [],
    );
    // A value without a label is its number as text.
    const unknown = isComplete
      ? compared.filter((label) => !texts.includes(label) && codeOf(label) !== Number(label))
      : [];
    return unknown.map((label): Finding => {
      const place = call?.span ?? span;
      // A label that is not written here may be a param's value.
      const index = textOf(place).lastIndexOf(quoted(label));
      const shown = index < 0 ? "a label that it is compared with here" : `the label ${quoted(label)}`;
      const message = needsSnapshot
        ? `In no recording of the snapshot does this signal have ${shown}.`
        : `This signal never has ${shown}.`;
      const hint = didYouMean(label, texts);
      const renewal = needsSnapshot ? " If it is new, run `mda catalog` again." : "";
      const found = foundAt(
        application,
        "impossibleLabel",
        message,
        hint ?? `Its labels are ${listOfLabels(texts)}.${renewal}`,
      );
      if (index < 0) return found;
      const written = { ...place, start: place.start + index, end: place.start + index + quoted(label).length };
      const nearest = hint && /`(.*)`/s.exec(hint)?.[1];
      return { ...found, span: written, repair: nearest ? replacing(written, label, nearest) : undefined };
    });
  });
}
