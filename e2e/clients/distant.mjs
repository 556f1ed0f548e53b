// A worker that relays a board, and is slow to give its list of tools. The tests' own thread blocks on commands.
import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { workerData as boardUrl, parentPort } from "node:worker_threads";

async function relay(request, response) {
  const { method, headers, url } = request;
  const body = await buffer(request);
  if (body.includes('"tools/list"')) await sleep(1500);
  const onward = forward(boardUrl + url, { method, headers }).end(body);
  onward.on("error", () => response.destroy());
  response.on("close", () => onward.destroy());
  const [answer] = await once(onward, "response");
  answer.pipe(response.writeHead(answer.statusCode, answer.headers));
}

const proxy = createServer((request, response) => relay(request, response).catch(() => response.destroy()));
// Node closes an idle connection after five seconds, which could race the next call.
proxy.keepAliveTimeout = 0;
proxy.listen(0, "127.0.0.1", () => parentPort.postMessage(`http://127.0.0.1:${proxy.address().port}`));
