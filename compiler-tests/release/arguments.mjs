// What the recorder and the tests must pass alike.

/**
 * Stored state holds a hash of the silver folder's absolute path. On Linux this absolute path names the folder `silver`
 * of whichever folder the command runs in, so a fixture can be unpacked anywhere and its state stays untouched.
 */
export const RELOCATABLE_SILVER = "/proc/self/cwd/silver";

export const INGEST_ARGUMENTS = ["ingest", "logs", "--out", "silver", "--tag", "site=north", "--max-gap", "5s"];
