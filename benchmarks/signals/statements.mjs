import { once } from "node:events";
import { connect, createServer } from "node:http2";

/**
 * Counts the statements that reach Spark while `work` runs. `work` gets the address of a proxy on loopback, which
 * passes every call on to `remote`, so the count does not depend on what the client says about itself.
 */
export async function countStatements(remote, work) {
  const [, address, settings] = /^sc:\/\/([^/;]+)(.*)$/.exec(remote);
  const spark = connect(`http://${/:\d+$/.test(address) ? address : `${address}:15002`}`);
  await once(spark, "connect");
  let count = 0;
  const proxy = createServer().on("stream", (call, headers) => {
    if (headers[":path"].endsWith("/ExecutePlan")) count++;
    forward(call, spark.request(headers));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  try {
    await work(`sc://127.0.0.1:${proxy.address().port}${settings}`);
  } finally {
    proxy.close();
    spark.destroy();
  }
  if (count === 0) throw new Error("No statement passed the proxy.");
  return count;
}

function forward(call, onward) {
  let trailers;
  call.pipe(onward);
  onward.on("trailers", (received) => {
    trailers = received;
  });
  onward.on("response", (headers) => {
    if (call.destroyed) return;
    // gRPC sends an early failure as headers alone.
    const endStream = "grpc-status" in headers;
    call.respond(headers, { endStream, waitForTrailers: !endStream });
    if (!endStream) onward.pipe(call);
  });
  call.on("wantTrailers", () => call.sendTrailers(trailers ?? {}));
  call.on("close", () => onward.close());
  call.on("error", () => onward.close());
  onward.on("error", () => call.destroy());
}
