export const BUNDLE_FILE = "databricks.yml";
export const DESCRIPTION_FILE = "job.json";
/** The key of a job's last task. */
export const VERDICT = "verdict";
