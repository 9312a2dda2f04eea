import { z } from "zod";

// What the Jobs API 2.2 takes, from its reference and the Go SDK. Unknown fields are refused, to catch misspellings.

const texts = z.record(z.string(), z.string());
const taskKey = z.string().regex(/^[\w-]{1,100}$/);
const REFERENCES = /^(job\.(id|name|run_id|repair_count|parameters\.[\w.-]+))$/;

const task = z.strictObject({
  task_key: taskKey,
  depends_on: z.array(z.strictObject({ task_key: taskKey })).optional(),
  run_if: z.enum(["ALL_SUCCESS", "ALL_DONE"]).optional(),
  max_retries: z.int().min(-1).optional(),
  min_retry_interval_millis: z.int().min(0).optional(),
  sql_task: z.strictObject({
    warehouse_id: z.string(),
    file: z.strictObject({ path: z.string().startsWith("/"), source: z.literal("WORKSPACE") }),
    parameters: texts.optional(),
  }),
});

function checkGraph({ tasks, parameters = [] }, context) {
  const refuse = (message) => context.addIssue({ code: "custom", message });
  const placed = new Set();
  for (let size = -1; size < placed.size; ) {
    size = placed.size;
    for (const { task_key, depends_on = [] } of tasks)
      if (depends_on.every((other) => placed.has(other.task_key))) placed.add(task_key);
  }
  if (placed.size < tasks.length) refuse("Task keys must be unique, and depend on other tasks without a cycle.");
  for (const { task_key, run_if = "ALL_SUCCESS", depends_on = [], sql_task } of tasks) {
    if (run_if !== "ALL_SUCCESS" && depends_on.length === 0) refuse(`${task_key} has run_if without dependencies.`);
    if (new Set(depends_on.map((other) => other.task_key)).size < depends_on.length)
      refuse(`${task_key} names a dependency twice.`);
    for (const [, key] of JSON.stringify(sql_task.parameters ?? {}).matchAll(/\{\{tasks\.([^.]*)\./g))
      if (!depends_on.some((other) => other.task_key === key)) refuse(`${task_key} does not depend on ${key}.`);
    for (const [, name] of JSON.stringify(sql_task.parameters ?? {}).matchAll(/\{\{(job\.[^}]*)\}\}/g)) {
      const isUndeclared =
        name.startsWith("job.parameters.") && !parameters.some((each) => name.endsWith(`.${each.name}`));
      if (!REFERENCES.test(name) || isUndeclared) refuse(`Invalid reference {{${name}}}.`);
    }
  }
}

const common = { tasks: z.array(task).min(1).max(1000), queue: z.strictObject({ enabled: z.boolean() }).optional() };
const token = z.string().max(64).optional();
const id = z.bigint();

export const jobSettings = z
  .strictObject({
    ...common,
    name: z.string().max(4096),
    tags: texts.optional(),
    max_concurrent_runs: z.int().min(0).max(1000).optional(),
    parameters: z.array(z.strictObject({ name: z.string().regex(/^[\w.-]+$/), default: z.string() })).optional(),
    schedule: z
      .strictObject({
        quartz_cron_expression: z.string().regex(/^(\S+ ){3}(\? \S+ [^? ]+|[^? ]+ \S+ \?)( \S+)?$/),
        timezone_id: z.string().refine((zone) => ["UTC", ...Intl.supportedValuesOf("timeZone")].includes(zone)),
        pause_status: z.enum(["PAUSED", "UNPAUSED"]).optional(),
      })
      .optional(),
    email_notifications: z.strictObject({ on_failure: z.array(z.string()) }).optional(),
    deployment: z.strictObject({ kind: z.literal("BUNDLE") }).optional(),
  })
  .superRefine(checkGraph);

export const BODIES = {
  "2.0/workspace/mkdirs": z.strictObject({ path: z.string().startsWith("/") }),
  "2.0/workspace/import": z.strictObject({
    path: z.string().startsWith("/"),
    // SOURCE, the default, needs a language and makes a notebook.
    format: z.enum(["RAW", "AUTO"]),
    overwrite: z.boolean().optional(),
    content: z.base64().max(10 * 2 ** 20),
  }),
  "2.2/jobs/create": jobSettings,
  "2.2/jobs/reset": z.strictObject({ job_id: id, new_settings: jobSettings }),
  // A single run has no job parameters, tags, schedule or max_concurrent_runs.
  "2.2/jobs/runs/submit": z
    .strictObject({ ...common, run_name: z.string().optional(), idempotency_token: token })
    .superRefine(checkGraph),
  "2.2/jobs/runs/cancel": z.strictObject({ run_id: id }),
};
