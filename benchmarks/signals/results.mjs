export const seconds = (value) => `${value.toFixed(value < 10 ? 2 : 1)} s`;

const line = (cells) => `| ${cells.join(" | ")} |`;

/** The cells for a figure and its target. A figure that misses its target is bold. */
export function judged(figure, { atLeast, atMost, unit = "", digits = 2 } = {}) {
  const withUnit = (number) => `${number} ${unit}`.trim();
  const text = withUnit(figure.toFixed(digits));
  if (atLeast === undefined && atMost === undefined) return [text, ""];
  const [isMet, target] =
    atLeast === undefined ? [figure <= atMost, `at most ${atMost}`] : [figure >= atLeast, `at least ${atLeast}`];
  return [isMet ? text : `**${text}**`, withUnit(target)];
}

/** Collects the figures as Markdown tables. Each row also goes to stderr as soon as it is known. */
export class Results {
  targets = [];
  scaling = [];

  target(work, baseline, mda, verdict) {
    this.#add(this.targets, [work, baseline, mda, ...verdict]);
  }

  ratio(work, figures, ratio, target) {
    this.#add(this.scaling, [work, figures, ...judged(ratio, target)]);
  }

  #add(table, cells) {
    table.push(cells);
    console.error(line(cells));
  }

  toString() {
    return [
      [["Work", "Baseline", "mda", "Result", "Target"], this.targets],
      [["Case", "Measured", "Ratio", "Target"], this.scaling],
    ]
      .filter(([, rows]) => rows.length > 0)
      .map(([header, rows]) => [line(header), `|${"---|".repeat(header.length)}`, ...rows.map(line)].join("\n"))
      .join("\n\n");
  }
}
