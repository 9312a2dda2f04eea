const RESULT_STATES = {
  SUCCESS: "SUCCESS",
  USER_CANCELED: "CANCELED",
  SKIPPED: "UPSTREAM_FAILED",
  DISABLED: "EXCLUDED",
};

function end(subject, code, message = "") {
  const result_state = RESULT_STATES[code] ?? "FAILED";
  const status = { state: "TERMINATED", termination_details: { code, message } };
  Object.assign(subject, { status, state: { result_state }, end_time: Date.now() });
}

const hasSucceeded = ({ state }) => state?.result_state === "SUCCESS";

/** One run, which schedules its tasks as Databricks does: by their dependencies alone. */
export class JobRun {
  status = { state: "PENDING" };
  start_time = Date.now();
  end_time = 0;
  /** Every attempt of every task. */
  tasks = [];
  history = [];
  #stop;

  constructor(server, settings, { job_id, parameters = {}, without = [] } = {}) {
    Object.assign(this, { server, settings, job_id, without, run_id: server.newId() });
    this.job_parameters = settings.parameters?.map((each) => ({ ...each, value: parameters[each.name] }));
    this.done = this.#attempt("ORIGINAL", settings.tasks);
  }

  cancel() {
    if (this.end_time) return;
    this.status = { state: "TERMINATING" };
    this.#stop.abort();
  }

  /** Runs again whatever has not succeeded, and the tasks that depend on it. */
  repair() {
    const again = new Set();
    for (const { task_key, depends_on = [] } of this.settings.tasks)
      if (!hasSucceeded(this.latest(task_key)) || depends_on.some((each) => again.has(each.task_key)))
        again.add(task_key);
    this.done = this.#attempt(
      "REPAIR",
      this.settings.tasks.filter(({ task_key }) => again.has(task_key)),
    );
    return this.done;
  }

  latest(key) {
    return this.tasks.findLast(({ task_key }) => task_key === key);
  }

  get code() {
    return this.status.termination_details?.code;
  }

  async #attempt(type, tasks) {
    this.#stop = new AbortController();
    const first = this.tasks.length;
    const waiting = tasks.map((task) => this.#add(task));
    const going = new Set();
    const isReady = ({ depends_on = [] }) => depends_on.every(({ task_key }) => this.latest(task_key).end_time);
    Object.assign(this, { status: { state: "RUNNING" }, state: {}, end_time: 0 });
    while (waiting.length + going.size > 0) {
      // The last that is ready goes first, which shows a dependency that only the order would satisfy.
      const index = going.size < this.server.parallel ? waiting.findLastIndex(isReady) : -1;
      if (index < 0) await Promise.race(going);
      else {
        const running = this.#run(waiting.splice(index, 1)[0]).then(() => going.delete(running));
        going.add(running);
      }
    }
    // Only the tasks that nothing depends on decide.
    const all = this.settings.tasks;
    const inner = new Set(all.flatMap(({ depends_on = [] }) => depends_on.map(({ task_key }) => task_key)));
    const failed = all.filter(({ task_key }) => !hasSucceeded(this.latest(task_key)));
    if (this.#stop.signal.aborted) end(this, "USER_CANCELED", "Run cancelled by user");
    else if (failed.some(({ task_key }) => !inner.has(task_key))) end(this, "RUN_EXECUTION_ERROR", "A task failed.");
    else end(this, failed.length > 0 ? "SUCCESS_WITH_FAILURES" : "SUCCESS");
    const { status, state, end_time } = this;
    this.history.push({
      type,
      status,
      state,
      end_time,
      task_run_ids: this.tasks.slice(first).map(({ run_id }) => run_id),
    });
  }

  #add(task) {
    const attempt_number = this.tasks.filter(({ task_key }) => task_key === task.task_key).length;
    const fresh = { status: { state: "BLOCKED" }, state: {}, start_time: 0, end_time: 0 };
    this.tasks.push({ ...task, ...fresh, run_id: this.server.newId(), attempt_number });
    return this.tasks.at(-1);
  }

  async #run(task, retries = task.max_retries ?? 0) {
    const { signal } = this.#stop;
    // A cancelled run starts nothing more, whatever its run_if.
    if (signal.aborted) return end(task, "USER_CANCELED");
    const upstream = (task.depends_on ?? []).map(({ task_key }) => this.latest(task_key));
    if (this.without.includes(task.task_key)) return end(task, "DISABLED");
    const isMet = (other) => hasSucceeded(other) || this.without.includes(other.task_key);
    if (task.run_if !== "ALL_DONE" && !upstream.every(isMet)) return end(task, "SKIPPED");
    Object.assign(task, { status: { state: "RUNNING" }, start_time: Date.now() });
    try {
      await this.server.execute(task, this.#parametersOf(task), signal);
      end(task, "SUCCESS");
    } catch (error) {
      if (signal.aborted) return end(task, "USER_CANCELED");
      this.server.errors.set(task.run_id, error.message);
      end(task, "RUN_EXECUTION_ERROR", "Workload failed, see run output for details");
      if (retries > 0) await this.#run(this.#add(task), retries - 1);
    }
  }

  #parametersOf({ sql_task }) {
    const ofJob = (this.job_parameters ?? []).map((each) => [each.name, each.value ?? each.default]);
    const references = {
      "job.run_id": this.run_id,
      "job.repair_count": this.history.length,
      ...Object.fromEntries(
        this.tasks.map(({ task_key, state }) => [`tasks.${task_key}.result_state`, state.result_state?.toLowerCase()]),
      ),
      ...Object.fromEntries(ofJob.map(([name, value]) => [`job.parameters.${name}`, value])),
    };
    const resolve = (text) => text.replace(/\{\{(.*?)\}\}/g, (whole, name) => references[name] ?? whole);
    // Job parameters are pushed down, and outweigh the task's.
    return Object.fromEntries([
      ...Object.entries(sql_task.parameters).map(([name, text]) => [name, resolve(text)]),
      ...ofJob,
    ]);
  }
}
