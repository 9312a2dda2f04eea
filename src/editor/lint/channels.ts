import { type Span, textOf } from "../../base/diagnostics/source.js";
import { groupBy, unique } from "../../base/support/collections.js";
import { didYouMean } from "../../base/support/text.js";
import { type Catalog, VALUES_PER_TAG } from "../../compiler/snapshot/saved-snapshot.js";
import type { Analysis } from "../../language/analysis/analyse.js";
import { describeSelector, type Selector } from "../../language/ir/track.js";
import type { Finding, Repair } from "../../language/lint/finding.js";
import { escaped } from "../../language/syntax/lexemes.js";
import { plainText } from "../../language/syntax/tree.js";

/** Finding a hint compares a name with all others, which is slow. */
const MOST_HINTS = 50;

const quoted = (text: string): string => `"${escaped(text, '"')}"`;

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
    const lacking = optional
      ? undefined
      : selector.tags.find(([key, value]) => valuesOf(selector, key)?.has(value) === false);
    if (!lacking) return [];
    const [key, value] = lacking;
    const isSecret = selector.tags.some((tag) => secrets.some((secret) => tag[1].includes(secret)));
    const hint = isSecret || hints++ >= MOST_HINTS ? undefined : didYouMean(value, valuesOf(selector, key) ?? []);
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

export function contradictedUnits(analysis: Analysis, catalog: Catalog): Finding[] {
  const { evaluator } = analysis.context;
  const byName = groupBy(catalog.channels, ({ name }) => name);
  const used = new Set(analysis.report.signals.map(({ span }) => span));
  const entries = [...analysis.modules.values()].flatMap(({ values }) => [...values.values()]);
  return unique(entries).flatMap((entry): Finding[] => {
    const written = entry.declaration.properties.find(({ key }) => plainText(key) === "unit")?.value;
    if (!written || !used.has(entry.nameSpan)) return [];
    const { formula } = evaluator.valueOf(entry).term;
    // An alias is converted to the mapping's unit.
    if (formula.kind !== "input" || formula.track.kind !== "channel" || formula.track.selector.kind === "alias")
      return [];
    const [, name = ""] = formula.track.selector.tags.find(([key]) => key === "channel_name") ?? [];
    const units = unique((byName.get(name) ?? []).flatMap(({ unit }) => unit || []));
    const declared = evaluator.peek(() => evaluator.evaluate(written, entry.scope))?.constant;
    const [first] = units;
    if (first === undefined || typeof declared !== "string" || units.includes(declared)) return [];
    return [
      {
        kind: "unitNotInSnapshot",
        message: `The snapshot has the channel of \`${entry.name}\` in ${units.map(quoted).join(" and ")}, not in this unit.`,
        span: written.span,
        fix: "`unit` converts nothing: correct it, or convert in the expression.",
        repair: units.length === 1 ? replacing(written.span, declared, first) : undefined,
      },
    ];
  });
}

/** An edit that replaces a string. There is none if the string is computed, or comes from a param. */
function replacing(span: Span, wrong: string, right: string): Repair | undefined {
  const index = textOf(span).indexOf(quoted(wrong));
  if (index < 0) return undefined;
  const start = span.start + index;
  return {
    title: `Change to ${quoted(right)}`,
    span: { ...span, start, end: start + quoted(wrong).length },
    text: quoted(right),
  };
}
