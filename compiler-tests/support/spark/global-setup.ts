import { missingTool } from "./install.mjs";
import { startSpark } from "./server.mjs";

/** One server for the whole run. MDA_TEST_REMOTE names one that is already running. */
export default async function setup(project) {
  if (process.env.MDA_TEST_REMOTE) return project.provide("remote", process.env.MDA_TEST_REMOTE);
  const missing = missingTool();
  if (missing && process.env.CI === "true")
    throw new Error(`The Spark tests need ${missing}, and CI may not skip them.`);
  if (missing) {
    const notice = () => console.warn(`\nSKIPPED: every test on Spark, because ${missing} was not found.\n`);
    notice();
    return notice;
  }
  const server = await startSpark({ smallData: true });
  project.provide("remote", server.remote);
  project.provide("sparkLog", server.log);
  return server.stop;
}
