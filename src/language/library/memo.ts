interface Branch {
  next?: Map<unknown, Branch>;
  result?: unknown;
}

/** Remembers the results of pure computations by their inputs. This saves hashing, which is most of an analysis. */
export class Memo {
  /** How many results it holds. */
  size = 0;
  private readonly root: Branch = {};

  /** `path` is the key: a name for the computation, and then everything that its result depends on. */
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
