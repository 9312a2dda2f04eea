import { join } from "node:path";
import { CACHE, fetchInto } from "../../support/spark/install.mjs";

const PACKAGES = ["cantools==45.1.0", "python-can==4.6.1"];

/** Fetches cantools and python-can, and returns the environment in which Python finds them. */
export function installCanPeers() {
  const target = join(CACHE, PACKAGES.join("-").replaceAll("==", "-"));
  const pip = ["python3", "-m", "pip", "install", "--quiet", "--target"];
  fetchInto(target, "cantools and python-can", (folder) => [...pip, folder, ...PACKAGES]);
  return { ...process.env, PYTHONPATH: target };
}
