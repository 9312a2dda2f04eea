import * as z from "zod";
import { fail } from "../../../base/diagnostics/diagnostic.js";
import type { Rest } from "./rest.js";

const UPLOADS_AT_ONCE = 4;

export async function homeFolder(rest: Rest, signal?: AbortSignal): Promise<string> {
  const { userName } = await rest.call({
    purpose: "look up who is logged in",
    needs: "the entitlement Workspace access, or set job.folder in the config",
    path: "/api/2.0/preview/scim/v2/Me",
    reply: z.object({ userName: z.string() }),
    signal,
  });
  return `/Workspace/Users/${userName}`;
}

export async function upload(
  rest: Rest,
  folder: string,
  files: Readonly<Record<string, string>>,
  signal?: AbortSignal,
): Promise<void> {
  const common = {
    purpose: `write to ${folder}`,
    needs: "CAN MANAGE on that folder, or name another as job.folder in the config",
    reply: z.object({}),
    signal,
  };
  await rest.call({ ...common, path: "/api/2.0/workspace/mkdirs", body: { path: folder } });
  const entries = Object.entries(files);
  while (entries.length > 0) {
    const uploads = entries.splice(0, UPLOADS_AT_ONCE).map(([name, text]) =>
      rest.call({
        ...common,
        path: "/api/2.0/workspace/import",
        // The default format would make a notebook of it.
        body: {
          path: `${folder}/${name}`,
          format: "RAW",
          overwrite: true,
          content: Buffer.from(text).toString("base64"),
        },
      }),
    );
    await Promise.all(uploads);
  }
}

export async function download(rest: Rest, path: string): Promise<string> {
  const { content } = await rest.call({
    purpose: `read ${path}`,
    needs: "CAN READ on that folder; job.folder in the config can name a shared one",
    path: "/api/2.0/workspace/export",
    query: { path, format: "AUTO" },
    reply: z.object({ content: z.string() }),
    ifMissing: () => fail("unknownJobRun", `${path}, which describes this run's job, has been deleted.`),
  });
  return Buffer.from(content, "base64").toString();
}
