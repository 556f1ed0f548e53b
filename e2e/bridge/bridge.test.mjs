// The official MCP clients, speaking to a real board through `aboard mcp`.
import assert from "node:assert/strict";
import { execFile, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync } from "node:fs";
import { createServer, request as forward } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { Client as Client2 } from "@modelcontextprotocol/client";
import { StdioClientTransport as Stdio2 } from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { binary } from "../support/server.mjs";
import { actor, checkout, until } from "./checkout.mjs";

const info = { name: "test", version: "1" };
const generations = {
  "1.x": (server) => [new Client(info), new StdioClientTransport(server)],
  "2.x": (server) => [new Client2(info, { versionNegotiation: { mode: "auto" } }), new Stdio2(server)],
};

async function connect(shop, { generation = "1.x", args = [], env = {} } = {}) {
  const [client, transport] = generations[generation]({
    command: binary(),
    args: ["mcp", "--client", "claude", ...args],
    cwd: shop.cwd,
    env: { ...shop.env, ...env },
    stderr: "ignore",
  });
  await client.connect(transport);
  shop.atEnd(() => client.close());
  return client;
}

async function call(client, name, args = {}) {
  const result = await client.callTool({ name, arguments: args });
  assert.ok(!result.isError, result.content[0].text);
  return JSON.parse(result.content[0].text);
}

for (const generation of Object.keys(generations)) {
  test(`client ${generation} gets the server's own tools, posts, and leaves no hand behind`, async (t) => {
    const shop = await checkout(t);
    shop.setup("claude");
    const client = await connect(shop, { generation });

    const direct = new Client(info);
    const headers = { authorization: `Bearer ${(await shop.board.join("direct")).token}` };
    await direct.connect(
      new StreamableHTTPClientTransport(new URL("/mcp", shop.board.url), { requestInit: { headers } }),
    );
    shop.atEnd(() => direct.close());
    assert.deepEqual((await client.listTools()).tools, (await direct.listTools()).tools);
    assert.equal(client.getInstructions(), direct.getInstructions());

    await call(client, "post", { channel: "shop", body: "Aboard <&> 🚢" });
    await call(client, "set_status", { text: "Working", holds: ["issue-1"] });
    const { messages } = await shop.owner.call("GET", "/v1/channels/shop/messages");
    assert.equal(messages.at(-1).body, "Aboard <&> 🚢");
    assert.equal((await actor(shop.owner, "claude-shop")).hands.length, 1);

    await client.close();
    assert.deepEqual((await actor(shop.owner, "claude-shop")).hands, []);
  });
}

test("a pending wait rides out a crash of the server, as the same hand", async (t) => {
  const shop = await checkout(t);
  shop.setup("claude");
  const client = await connect(shop, { args: ["--patience", "1m"] });
  const { hand } = await call(client, "whoami");
  await call(client, "inbox", { ack: true });

  const waiting = call(client, "inbox", { wait: 50 });
  await until(async () => (await actor(shop.owner, "claude-shop")).live);
  await shop.board.restart("SIGKILL");
  await shop.owner.call("POST", "/v1/dm", { to: "claude-shop", body: "Back again" });

  assert.equal((await waiting).items[0].body, "Back again");
  assert.deepEqual((await call(client, "whoami")).hand, hand);
});

test("setup approves every tool but retract", async (t) => {
  const shop = await checkout(t);
  shop.setup("claude");
  const { tools } = await (await connect(shop)).listTools();
  const { permissions } = JSON.parse(readFileSync(join(shop.cwd, ".claude/settings.json"), "utf8"));
  assert.deepEqual(
    [...permissions.allow, "mcp__aboard__retract"].sort(),
    tools.map(({ name }) => `mcp__aboard__${name}`).sort(),
  );
});

test("a held path is spelled from the repository's root, however it is sent", async (t) => {
  const shop = await checkout(t);
  shop.setup("claude");
  const api = join(shop.cwd, "apps/api");
  for (const dir of [join(api, "src"), join(shop.cwd, "src")]) mkdirSync(dir, { recursive: true });
  const client = await connect(shop, { args: ["--dir", api] });
  const key = `path:${api}/src/`;
  for (const args of [{ holds: [key] }, { holds: key }, { Hold: JSON.stringify([key]) }, { keys: ["path:./src/"] }]) {
    assert.deepEqual((await call(client, "set_status", args)).status.holds, ["path:apps/api/src/"]);
  }
  const unclear = await client.callTool({ name: "set_status", arguments: { holds: ["path:src/"] } });
  assert.match(unclear.content[0].text, /"invalid".*path:\.\/src\/ or path:\.\.\/\.\.\/src\//);
});

test("a frozen server is an error, to the bridge and to the shell", async (t) => {
  const shop = await checkout(t);
  shop.setup("claude");
  const client = await connect(shop, { args: ["--patience", "2s"] });
  const frozen = shop.board.stop("SIGSTOP");
  shop.atEnd(() => Promise.all([frozen, shop.board.stop("SIGKILL")]));
  const [result, shell] = await Promise.all([
    client.callTool({ name: "inbox", arguments: { wait: 50 } }),
    promisify(execFile)(binary(), ["post", "shop", "Hello?"], shop).catch((error) => error),
  ]);
  assert.match(result.content[0].text, /"unavailable".*no sign of life for 2s/);
  assert.match(shell.stderr, /no sign of life for 10s/);
});

test("words whose answer dies on its way are given again", async (t) => {
  const shop = await checkout(t);
  const { token } = await shop.board.join("scout");
  let losing = 0;
  const proxy = createServer((request, response) => {
    const { method, headers, url } = request;
    const relay = (answer) => {
      if (losing-- > 0) answer.on("end", () => response.destroy()).resume();
      else answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    };
    request.pipe(forward(shop.board.url + url, { method, headers }, relay));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const client = await connect(shop, {
    env: { ABOARD_URL: `http://127.0.0.1:${proxy.address().port}`, ABOARD_TOKEN: token },
  });
  shop.atEnd(() => proxy.close().closeAllConnections());
  await call(client, "inbox", { ack: true });

  await shop.owner.call("POST", "/v1/dm", { to: "scout", body: "Stop the deploy" });
  losing = 2;
  const { items, waiting } = await call(client, "inbox", { ack: true });
  assert.deepEqual([items?.map(({ body }) => body), waiting, losing], [["Stop the deploy"], 0, -1]);
});

test("a cancelled wait takes no word", async (t) => {
  const shop = await checkout(t);
  shop.setup("claude");
  const client = await connect(shop);
  await call(client, "inbox", { ack: true });

  const abort = new AbortController();
  const waiting = client.callTool({ name: "inbox", arguments: { wait: 50, ack: true } }, undefined, abort);
  await until(async () => (await actor(shop.owner, "claude-shop")).live);
  abort.abort();
  await assert.rejects(waiting);
  await until(async () => !(await actor(shop.owner, "claude-shop")).live);
  await shop.owner.call("POST", "/v1/dm", { to: "claude-shop", body: "Still here" });

  assert.equal((await call(client, "whoami")).since.addressed[0].body, "Still here");
});

test("a session that starts while the board is down gets its tools when the board is back", async (t) => {
  const shop = await checkout(t);
  shop.setup("claude");
  await shop.board.stop();
  const client = await connect(shop, { args: ["--patience", "0"] });
  const changed = new Promise((resolve) => client.setNotificationHandler(ToolListChangedNotificationSchema, resolve));
  assert.deepEqual((await client.listTools()).tools, []);
  const refused = await client.callTool({ name: "whoami", arguments: {} });
  assert.ok(refused.isError);
  assert.equal(JSON.parse(refused.content[0].text).code, "unavailable");

  await shop.board.start();
  await changed;
  const { tools } = await client.listTools();
  assert.ok(tools.some((tool) => tool.name === "post"));

  await shop.board.stop();
  assert.deepEqual((await (await connect(shop)).listTools()).tools, tools, "a later session has the tools at once");
});

test("the bridges of one process have a hand each, and each has its own repository's agent", async (t) => {
  const shop = await checkout(t);
  const blog = join(shop.cwd, "../blog");
  mkdirSync(join(blog, ".git"), { recursive: true });
  shop.setup("claude");
  shop.setup("claude", blog);
  const [first, second] = [await connect(shop), await connect(shop)];
  const third = await connect(shop, { args: ["--dir", blog] });
  assert.equal((await call(third, "whoami")).actor.handle, "claude-blog");

  await call(first, "set_status", { holds: ["issue-1"] });
  const refused = await second.callTool({ name: "set_status", arguments: { holds: ["issue-1"] } });
  assert.match(refused.content[0].text, /"held"/);

  await second.close();
  const { hands } = await actor(shop.owner, "claude-shop");
  assert.deepEqual(
    hands.map((hand) => hand.status?.holds),
    [["issue-1"]],
  );
});

test("with only the boarding key the bridge joins, once", async (t) => {
  const shop = await checkout(t);
  const env = { ABOARD_URL: shop.board.url, ABOARD_KEY: shop.board.key };
  for (const _ of ["first", "second"]) {
    assert.equal((await call(await connect(shop, { env }), "whoami")).actor.handle, "claude-shop");
  }
});

test("bad lines are answered, and calls that precede the end of input are finished", async (t) => {
  const shop = await checkout(t);
  shop.setup("claude");
  const post = { name: "post", arguments: { channel: "shop", body: "Piped" } };
  const input = `\ufeff{nonsense\r\n\r\n[]\n${JSON.stringify({ jsonrpc: "2.0", id: "a", method: "tools/call", params: post })}`;
  const { stdout, status } = spawnSync(binary(), ["mcp"], { cwd: shop.cwd, env: shop.env, input, encoding: "utf8" });
  const answers = stdout.trim().split("\n").map(JSON.parse);
  assert.deepEqual(
    answers.map((answer) => answer.error?.code ?? answer.id),
    [-32700, -32600, "a"],
  );
  assert.ok(!answers[2].result.isError);
  assert.equal(status, 0);
});
