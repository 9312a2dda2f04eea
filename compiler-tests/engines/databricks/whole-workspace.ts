import { onTestFinished } from "vitest";
import { JobsServer } from "../../runtime/jobs/jobs-server.js";
import { warehouse } from "./warehouse.js";
import { sendJson } from "./workspace-server.js";

/** One host with a warehouse and jobs, for as long as the test lasts. */
export async function wholeWorkspace(backend, taskSessions) {
  const jobs = await JobsServer.start(taskSessions);
  onTestFinished(() => jobs.stop());
  const handler = warehouse(backend);
  jobs.workspace.mount("/sql/", handler);
  jobs.workspace.intercept = ({ path: route, body }, response) => {
    if (route !== "/api/2.0/workspace/delete") return false;
    const { path, recursive } = JSON.parse(body);
    if (!jobs.folders.has(path)) sendJson(response, 404, { error_code: "RESOURCE_DOES_NOT_EXIST" });
    else if (!recursive) sendJson(response, 400, { error_code: "DIRECTORY_NOT_EMPTY" });
    else {
      for (const held of [jobs.files, jobs.folders])
        for (const name of held.keys()) if (`${name}/`.startsWith(`${path}/`)) held.delete(name);
      sendJson(response, 200, {});
    }
    return true;
  };
  return { jobs, server: jobs.workspace, operations: handler.service.operations };
}
