import * as z from "zod";
import { fail } from "../../../base/diagnostics/diagnostic.js";
import type { Rest } from "./rest.js";
import { id } from "./runs.js";

const settings = z.looseObject({
  tags: z.record(z.string(), z.string()).optional(),
  schedule: z
    .looseObject({
      quartz_cron_expression: z.string(),
      timezone_id: z.string(),
      pause_status: z.enum(["PAUSED", "UNPAUSED"]).optional(),
    })
    .optional(),
  deployment: z.looseObject({ kind: z.string().optional() }).optional(),
});
const savedJob = z.object({ job_id: id, settings: settings.default({}) });
const listing = z.object({ jobs: z.array(savedJob).default([]), next_page_token: z.string().optional() });

/**
 * Finds the job that has this name, and `mark` as its tag `mda`. It is an error if several have both, or if the name
 * belongs only to other jobs.
 */
export async function findJob(rest: Rest, name: string, mark: string): Promise<string | undefined> {
  const named: z.infer<typeof savedJob>[] = [];
  let page_token: string | undefined;
  do {
    const { jobs, next_page_token } = await rest.call({
      purpose: "list the jobs",
      needs: "the entitlement Workspace access",
      path: "/api/2.2/jobs/list",
      query: { name, limit: "100", page_token },
      reply: listing,
    });
    named.push(...jobs);
    page_token = next_page_token;
  } while (page_token);
  const own = named.filter((job) => job.settings.tags?.mda === mark);
  if (own.length === 1 || named.length === 0) return own[0]?.job_id;
  const ids = (own.length > 0 ? own : named).map(({ job_id }) => job_id).join(", ");
  const [problem, fix] =
    own.length > 0
      ? ["Several jobs of this report are", "Delete all but one."]
      : [
          "A job that is not this report's, or writes other tables, is",
          "Set another job.name in the config, or delete that job.",
        ];
  return fail("foreignJob", `${problem} called \`${name}\` on ${rest.workspace.host}: ${ids}.`, undefined, fix);
}

/** Fetches a job's settings. The API cuts each list in them, such as the tasks, after 100 items. */
export async function settingsOfJob(rest: Rest, jobId: string): Promise<z.infer<typeof settings>> {
  const job = await rest.call({
    purpose: `look at the job ${jobId}`,
    needs: "CAN MANAGE on the job",
    path: "/api/2.2/jobs/get",
    query: { job_id: jobId },
    reply: savedJob,
  });
  return job.settings;
}

/** This request has no idempotency token, so after a lost reply `find` looks whether the job was created. */
export function createJob(rest: Rest, body: object, find: () => Promise<string | undefined>): Promise<string> {
  return rest.call({
    purpose: "create the job",
    needs: "the entitlement Workspace access, and CAN USE on the warehouse",
    path: "/api/2.2/jobs/create",
    body,
    reply: z.object({ job_id: id }).transform(({ job_id }) => job_id),
    findEffect: find,
  });
}

export async function resetJob(rest: Rest, jobId: string, new_settings: object): Promise<void> {
  await rest.call({
    purpose: `update the job ${jobId}`,
    needs: "CAN MANAGE on the job",
    path: "/api/2.2/jobs/reset",
    body: { job_id: BigInt(jobId), new_settings },
    reply: z.object({}),
  });
}
