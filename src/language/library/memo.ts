interface Branch {
  next?: Map<unknown, Branch>;
  result?: unknown;
}

/** Results of pure computations, by what they are computed from. Most of an analysis is hashing, which this saves. */
export class Memo {
  /** How many results it holds. */
  size = 0;
  private readonly root: Branch = {};

  /** `path` starts with what is computed, and goes on with all that the result depends on. */
  of<T extends object | string | bigint>(path: readonly unknown[], compute: () => T): T {
    let branch = this.root;
    for (const step of path) {
      branch.next ??= new Map();
      let next = branch.next.get(step);
      if (!next) {
        next = {};
        branch.next.set(step, next);
      }
      branch = next;
    }
    if (branch.result === undefined) {
      branch.result = compute();
      this.size++;
    }
    return branch.result as T;
  }
}
