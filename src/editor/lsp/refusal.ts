import { LSPErrorCodes, ResponseError } from "vscode-languageserver";

/** Ends a request with a message that the editor shows. */
export function refuse(message: string): never {
  throw new ResponseError(LSPErrorCodes.RequestFailed, message);
}
