import { type Span, textOf } from "../../base/diagnostics/source.js";
import { didYouMean } from "../../base/support/text.js";
import { type Catalog, VALUES_PER_TAG } from "../../compiler/snapshot/saved-snapshot.js";
import type { Analysis } from "../../language/analysis/analyse.js";
import { alternativesOf, describeSelector, type Selector } from "../../language/ir/track.js";
import type { Finding, Repair } from "../../language/lint/finding.js";
import { quoted } from "../../language/lint/rewriting.js";

/** Finding a hint compares a name with all others, which is slow. */
const MOST_HINTS = 50;

/** The names that a selector looks for, in order. An alias has none, nor has a selector of other tags alone. */
export const namesOf = (selector: Selector): string[] =>
  alternativesOf(selector).flatMap((tags) => tags.flatMap(([key, value]) => (key === "channel_name" ? value : [])));

export function missingChannels(analysis: Analysis, catalog: Catalog): Finding[] {
  const names = new Set(catalog.channels.map(({ name }) => name));
  const aliases = new Set(catalog.aliases);
  /** Every value that the tag has, if the snapshot knows them all. */
  const valuesOf = ({ kind }: Selector, key: string): ReadonlySet<string> | undefined => {
    if (kind === "alias") return aliases;
    if (key === "channel_name") return names.size > 0 ? names : undefined;
    const values = Object.hasOwn(catalog.channel_tags, key) ? catalog.channel_tags[key] : undefined;
    return values && values.length < VALUES_PER_TAG ? new Set(values) : undefined;
  };
  const secrets = analysis.report.secrets.filter(Boolean);
  let hints = 0;
  return analysis.report.channels.flatMap(({ track: { selector }, span, optional }): Finding[] => {
    const alternatives = alternativesOf(selector);
    const lacking = alternatives.map((tags) =>
      tags.find(([key, value]) => valuesOf(selector, key)?.has(value) === false),
    );
    if (optional || !lacking.every((tag) => tag !== undefined)) return [];
    const isSecret = alternatives.flat().some((tag) => secrets.some((secret) => tag[1].includes(secret)));
    const [value = "", hint] =
      lacking
        .filter(() => !isSecret && hints++ < MOST_HINTS)
        .map(([key, wrong]) => [wrong, didYouMean(wrong, valuesOf(selector, key) ?? [])])
        .find(([, similar]) => similar) ?? [];
    const nearest = hint && /`(.*)`/s.exec(hint)?.[1];
    return [
      {
        kind: "channelNotInSnapshot",
        message: `The snapshot has no ${isSecret ? "such channel" : describeSelector(selector)}.`,
        span,
        fix: hint ?? "If it is new, run `mda catalog` again. If it may be absent, set `optional: true`.",
        repair: nearest ? replacing(span, value, nearest) : undefined,
      },
    ];
  });
}

export function missingTags({ report }: Analysis, catalog: Catalog): Finding[] {
  const keys = Object.keys(catalog.container_tags);
  return [...report.attributeSpans].flatMap(([use, span]): Finding[] => {
    const name = /^tag\.(.*)$/s.exec(use)?.[1];
    if (name === undefined || keys.includes(name)) return [];
    const fix = didYouMean(name, keys) ?? "If it is new, run `mda catalog` again.";
    return [{ kind: "tagNotInSnapshot", message: `No container in the snapshot has the tag \`${name}\`.`, span, fix }];
  });
}

/** An edit that replaces a string. There is none if the string is computed, or comes from a param. */
export function replacing(span: Span, wrong: string, right: string): Repair | undefined {
  const index = textOf(span).indexOf(quoted(wrong));
  if (index < 0) return undefined;
  const start = span.start + index;
  return {
    title: `Change to ${quoted(right)}`,
    span: { ...span, start, end: start + quoted(wrong).length },
    text: quoted(right),
  };
}
