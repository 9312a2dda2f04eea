import protobuf from "protobufjs";

/** The few fields of Spark Connect's messages that running SQL needs, by their numbers in Spark 4. */
const { root } = protobuf.parse(`
  syntax = "proto3";
  message UserContext { string user_id = 1; }
  message Sql { string query = 1; }
  message Relation { Sql sql = 10; }
  message Plan { Relation root = 1; }
  message ArrowBatch { int64 row_count = 1; bytes data = 2; }

  message ExecutePlanRequest {
    string session_id = 1; UserContext user_context = 2; Plan plan = 3; string client_type = 4; string operation_id = 6;
  }
  message ExecutePlanResponse { ArrowBatch arrow_batch = 2; }
  message InterruptRequest { string session_id = 1; UserContext user_context = 2; int32 interrupt_type = 4; }
  message InterruptResponse {}
  message ReleaseSessionRequest { string session_id = 1; UserContext user_context = 2; }
  message ReleaseSessionResponse {}
`);

export const INTERRUPT_ALL = 1;

export interface Response {
  readonly arrowBatch?: { readonly data: Uint8Array } | null;
}

type Codec = [path: string, serialize: (request: object) => Buffer, deserialize: (bytes: Buffer) => Response];

export function method(name: "ExecutePlan" | "Interrupt" | "ReleaseSession"): Codec {
  return [
    `/spark.connect.SparkConnectService/${name}`,
    (request) => Buffer.from(root.lookupType(`${name}Request`).encode(request).finish()),
    (bytes) => root.lookupType(`${name}Response`).decode(bytes) as Response,
  ];
}
