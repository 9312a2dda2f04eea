export const BUNDLE_FILE = "databricks.yml";
export const DESCRIPTION_FILE = "job.json";
