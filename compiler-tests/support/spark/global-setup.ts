import { startSpark } from "./server.mjs";

/** Starts one server for all of a project's files, unless MDA_TEST_REMOTE names one that is already running. */
export default async function setup(project) {
  if (process.env.MDA_TEST_REMOTE) return project.provide("remote", process.env.MDA_TEST_REMOTE);
  try {
    const server = await startSpark({ smallData: true });
    project.provide("remote", server.remote);
    project.provide("sparkLog", server.log);
    return server.stop;
  } catch (error) {
    if (process.env.MDA_REQUIRE_TOOLS === "1") throw error;
    console.warn(`${error.message}\nThe tests on Spark will be skipped.\n`);
    project.provide("whyNoSpark", error.message.split("\n")[0]);
  }
}
