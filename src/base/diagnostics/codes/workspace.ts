import { blocker } from "./entry.js";

/** 52x: reaching a Databricks workspace and its SQL warehouse. */
export const WORKSPACE_CODES = {
  invalidWorkspace: blocker("MDA520"),
  loginRefused: blocker("MDA521"),
  unknownWarehouse: blocker("MDA522"),
  permissionDenied: blocker("MDA523"),
};
