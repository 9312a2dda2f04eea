import { asNumber, type Formula, input, inputsOf } from "../ir/formula.js";
import { needsDistribution, type Track } from "../ir/track.js";
import { at, present, remember } from "../support/collections.js";
import type { ScanWork } from "./schedule.js";

/** A number computed from a channel's value, which the scan groups by or adds up. */
export interface Probe {
  readonly value: Formula;
  /** Samples on the same side of each of these are alike to every consumer. */
  readonly breakpoints: Set<number>;
  /** Percentiles and deviations need each distinct value. */
  exact: boolean;
}

/**
 * Finds the finest cells that a channel's consumers can tell apart. All its bin edges and thresholds merge into
 * one list, so the scan's cost does not grow with the number of definitions. Each channel's first probe is its value.
 */
export class Probes {
  private readonly byChannel = new Map<string, Map<string, Probe>>();

  constructor({ channels, histograms, reductions }: ScanWork) {
    for (const channel of channels) this.probe(input(channel));
    for (const { axes, weight } of histograms) {
      for (const { value, edges } of axes) this.split(value, edges);
      if (weight.value.kind !== "constant") this.addUp(weight.value);
    }
    for (const { of, statistic } of reductions) this.addUp(of).exact ||= needsDistribution(statistic);
  }

  of(channel: Track): Probe[] {
    return [...present(this.byChannel.get(channel.key)).values()];
  }

  /** Which of its channel's probes adds up `formula`. */
  slotOf(formula: Formula): number {
    return this.of(at(inputsOf(formula), 0)).indexOf(this.addUp(formula));
  }

  private probe(value: Formula): Probe {
    const probes = remember(this.byChannel, at(inputsOf(value), 0).key, () => new Map<string, Probe>());
    return remember(probes, value.key, () => ({ value, breakpoints: new Set<number>(), exact: false }));
  }

  private split(value: Formula, points: readonly number[]): void {
    const { breakpoints } = this.probe(value);
    for (const point of points) breakpoints.add(point);
  }

  /** A condition around a formula needs no probe of its own: it only splits cells. */
  private addUp(formula: Formula): Probe {
    if (formula.kind === "apply" && formula.operator === "when") this.splitByTruth(at(formula.args, 0));
    const amount = amountOf(formula);
    return this.probe(amount.kind === "constant" ? input(at(inputsOf(formula), 0)) : amount);
  }

  private splitByTruth(condition: Formula): void {
    if (condition.kind !== "apply") return;
    const { operator, args } = condition;
    const constants = args.flatMap((arg) =>
      arg.kind === "constant" && arg.type === "number" ? [Number(arg.value)] : [],
    );
    const [variable] = args.filter(({ kind }) => kind !== "constant");
    const isThreshold = [">", ">=", "==", "!=", "in"].includes(operator) && constants.length === args.length - 1;
    if (["and", "or", "not"].includes(operator)) for (const arg of args) this.splitByTruth(arg);
    else if (isThreshold && variable && (operator !== "in" || variable === args[0])) this.split(variable, constants);
    else this.split(asNumber(condition), [0.5]);
  }
}

/** A formula without the condition around it. */
export function amountOf(weight: Formula): Formula {
  return weight.kind === "apply" && weight.operator === "when" ? at(weight.args, 1) : weight;
}
