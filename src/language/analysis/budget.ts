import { fail } from "../../base/diagnostics/diagnostic.js";
import { largest, remember } from "../../base/support/collections.js";
import { LIMITS } from "../../base/support/limits.js";
import { plural } from "../../base/support/text.js";
import type { Term } from "../ir/term.js";
import { AlreadyReported } from "./problems.js";

/** Holds an analysis to the limits on how far a file may expand, and how deep its terms may be. */
export class Budget {
  private readonly depths = new Map<string, number>();
  private spent = 0;
  private hasGivenUp = false;

  /** Counts work, since loops and functions can make a short file arbitrarily large. */
  spend(amount: number): void {
    this.spent += amount;
    if (this.hasGivenUp || this.spent > LIMITS.expansion) {
      this.giveUp(`Loops and functions may expand to at most ${plural(LIMITS.expansion, "expression")}.`);
    }
  }

  /** Reports that a limit is passed. It does so only once, and abandons every later declaration without a message. */
  giveUp(message: string): never {
    if (this.hasGivenUp) throw new AlreadyReported();
    this.hasGivenUp = true;
    return fail("tooLarge", message);
  }

  /** Runs `action` with a budget of its own, so that its work does not count against the file. */
  separately<T>(action: () => T): T {
    const { spent } = this;
    this.spent = 0;
    try {
      return action();
    } finally {
      this.spent = spent;
    }
  }

  checkDepth(term: Term): void {
    if (this.depthOf(term) <= LIMITS.depth) return;
    fail(
      "tooLarge",
      `Operations may stack at most ${LIMITS.depth} deep.`,
      undefined,
      "Group a long sum with brackets.",
    );
  }

  private depthOf({ key, args, options }: Term): number {
    if (args.length === 0 && options.size === 0) return 0;
    return remember(
      this.depths,
      key,
      () => 1 + largest([...args, ...options.values()].map((inner) => this.depthOf(inner))),
    );
  }
}
