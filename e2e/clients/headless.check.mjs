// The real clients as headless jobs, each after `aboard setup` alone.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { createInterface } from "node:readline";
import { describe, test } from "node:test";
import { clients, patch } from "./clients.mjs";
import { startMachine } from "./machine.mjs";
import { until } from "./wait.mjs";

const { claude, codex, copilot, gemini, qwen } = clients;
const schema = "db/schema.sql";
const count = (text, pattern) => text.split(pattern).length - 1;
/** Some clients quote a tool's JSON once more. */
const unquoted = (text) => text.replaceAll("\\", "");

async function lastPost(machine) {
  return (await machine.owner.call("GET", "/v1/channels/shop/messages")).messages.at(-1);
}

/** One job that uses every part of what setup wrote. */
async function works(machine, client, agent = client) {
  const rival = await machine.rivalHolds("path:db/");
  const chat = await machine.job(client);
  const { hand } = chat;
  assert.equal(count(chat.request.all, `You are @${agent.name}-shop:`), 1);
  assert.match(chat.request.all, /@aider-shop:\S+ holds "path:db\/"/);
  assert.match(chat.request.all + chat.request.tools, /Coordinate with other coding agents/, "it has the skill");

  const posted = unquoted(await chat.mcp("post", { channel: "shop", body: "Aboard." }));
  assert.doesNotMatch(posted, /"map"/);
  assert.partialDeepStrictEqual(await lastPost(machine), { from: `${agent.name}-shop`, hand, body: "Aboard." });
  await chat.mcp("set_status", { holds: [`path:${machine.path("docs")}/`] });
  assert.equal((await machine.holds())["path:docs/"], hand);

  await machine.dm(agent, "SECRET-ORDER");
  const shell = await chat.shell("aboard whoami --peek");
  assert.match(shell, client === codex ? /may not use the network.*MCP tools/ : RegExp(`You are @\\S+:${hand} `));
  assert.match(shell, /aboard: 2 words waiting for you/);
  assert.doesNotMatch(chat.request.all, /SECRET-ORDER/);
  assert.match(await chat.mcp("inbox", { ack: true }), /SECRET-ORDER/);

  assert.match(await chat.edit(machine.path(schema)), /edit was not made.*@aider-shop/s);
  assert.equal(machine.read(schema), "old\n");
  await chat.edit(machine.path(schema));
  assert.equal(machine.read(schema), "new\n");

  machine.write("notes.txt", "old\n");
  await rival.call("POST", "/v1/edits", { paths: ["notes.txt"] });
  assert.match(await chat.edit(machine.path("notes.txt")), /@aider-shop:\S+ edited \S*notes\.txt/);

  await machine.dm(agent, "One more thing");
  assert.equal(await chat.finish("THE ANSWER"), "THE ANSWER");
  await until("its hand to close", async () => (await machine.hands(agent)).length === 0);
}

describe("headless", { concurrency: 2 }, () => {
  for (const client of Object.values(clients)) {
    test(`${client.name} is told the map once, posts, is nudged, is turned back and ends with its answer`, async (t) => {
      const machine = await startMachine(t, client);
      await machine.moveBoardAway();
      assert.match(machine.setup(client), /approve aboard's MCP tools/);
      await works(machine, client);
    });

    test(`${client.name}: a subagent uses up none of its session's words or holds`, async (t) => {
      const machine = await startMachine(t, client);
      machine.setup(client);
      const chat = await machine.job(client);
      await chat.mcp("set_status", { text: "Mine", holds: ["path:db/"] });
      const helper = machine.model.chat(client);
      chat.request.answer(client.subagent(helper.prompt));
      await helper.next();
      await machine.dm(client, "FOR-THE-SESSION");

      assert.match(await helper.mcp("inbox", { ack: true }), /a subagent has no inbox/);
      assert.match(await helper.mcp("set_status", { holds: [] }), /a subagent has no inbox/);
      assert.match(await helper.mcp("task", { action: "take" }), /a subagent has no inbox/);
      assert.match(await helper.shell("aboard status --clear"), /a subagent has no inbox/);
      await helper.mcp("memory", { action: "remember", text: "It is in db." });
      assert.match(machine.aboard(["recall", "db"]), /It is in db/);
      await helper.mcp("post", { channel: "shop", body: "Found it." });
      assert.equal((await lastPost(machine)).body, "Found it.");
      await helper.edit(machine.path(schema));
      assert.equal(machine.read(schema), "new\n");
      assert.doesNotMatch(helper.request.all, /FOR-THE-SESSION/);
      helper.request.answer(client.subagentEnd ?? { text: "Done." });

      await chat.next();
      assert.match(unquoted(await chat.mcp("whoami")), /"addressed":.*FOR-THE-SESSION/);
      assert.doesNotMatch(await chat.shell("aboard status"), /subagent/);
      assert.deepEqual(await machine.holds(), { "path:db/": chat.hand });
    });

    test(`${client.name} works for a teammate who has every client's files and no aboard`, async (t) => {
      const machine = await startMachine(t, client);
      for (const name of [...Object.keys(clients), "vscode", "cursor"]) machine.setup({ name });
      rmSync(machine.path("../bin/aboard"));
      const chat = await machine.job(client);
      assert.match(await chat.shell("expr 40 + 2"), /\b42\b/);
      await chat.edit(machine.path(schema));
      assert.equal(machine.read(schema), "new\n");
      assert.equal(await chat.finish("THE ANSWER"), "THE ANSWER");
    });
  }

  // OpenCode asks for no tool unless its user says so.
  for (const client of [claude, codex, copilot, gemini, qwen]) {
    test(`${client.name} is left to ask for what setup does not approve`, async (t) => {
      const machine = await startMachine(t, client);
      // Copilot runs the permission hook in Claude Code's settings too.
      if (client === copilot) machine.setup(claude);
      machine.setup(client);
      const { token } = JSON.parse(machine.run("sh", "-c", `cat ~/.config/aboard/agents/*/${client.name}.json`));
      const { message } = await machine.board.as(token).call("POST", "/v1/channels/shop/messages", { body: "Kept" });
      if (client !== gemini) await (await machine.job(client)).mcp("retract", { seq: message.seq });
      machine.setup(client, { flags: ["--no-approve"] });
      await (await machine.job(client)).mcp("memory", { action: "remember", text: "Nobody was asked." });
      assert.equal((await lastPost(machine)).body, "Kept");
      assert.doesNotMatch(machine.aboard(["recall", "asked"]), /Nobody was/);
    });
  }

  for (const client of [claude, gemini, qwen]) {
    test(`${client.name} has its hooks in the subfolder where setup says to start`, async (t) => {
      const machine = await startMachine(t, client);
      assert.match(machine.setup(client, { dir: "db" }), /^Start .* here/m);
      const chat = await machine.job(client, "db");
      await chat.mcp("set_status", { holds: ["path:schema.sql"] });
      assert.deepEqual(await machine.holds(), { "path:db/schema.sql": chat.hand });
    });
  }

  test("claude is killed halfway through a task, and its successor finishes it from its map alone", async (t) => {
    const machine = await startMachine(t, claude);
    machine.setup(claude);
    await machine.owner.call("POST", "/v1/channels/shop/messages", { body: `Renew ${schema}`, task: true });
    const first = await machine.job(claude);
    await first.mcp("task", { action: "take" });
    await first.mcp("set_status", { text: "Read it; the edit is next" });
    machine.killAll();
    assert.partialDeepStrictEqual((await lastPost(machine)).task, { state: "taken", hand: first.hand });

    const second = await machine.job(claude);
    const line = second.request.all.match(/^\[(\d+)\] #(\S+) .*\(task open, left (.*)\) \| Renew (\S+)$/m);
    assert.ok(line, "the map has the task");
    const [, seq, channel, left, file] = line;
    assert.match(left, RegExp(`by @claude-shop:${first.hand} at ".*/shop on \\w+", status "Read it; the edit`));
    await second.mcp("task", { action: "take", seq });
    await second.edit(machine.path(file));
    await second.mcp("post", { channel, body: "Renewed.", replyTo: seq, done: true });
    assert.equal(await second.finish("THE ANSWER"), "THE ANSWER");
    assert.equal(machine.read(schema), "new\n");
    const { tasks } = await machine.owner.call("GET", "/v1/tasks?state=all");
    assert.partialDeepStrictEqual(tasks, [{ task: { state: "done", doneBy: "claude-shop" } }]);
  });

  test("claude is told when it has begun in a subfolder that has no hooks", async (t) => {
    const machine = await startMachine(t, claude);
    machine.setup(claude);
    assert.match((await machine.job(claude, "db")).request.all, /hooks and approvals are off/);
    assert.match(machine.aboard(["doctor"], "db"), /no hooks if it starts in this subfolder/);
  });

  test("a hook whose client died as it began opens no hand, and does not wait on its new parent", async (t) => {
    const machine = await startMachine(t, claude);
    machine.setup(claude);
    machine.write("../input.json", { session_id: "gone", cwd: machine.repo });
    for (const event of ["wake", "stop"]) {
      const orphaned = `while [ -e /proc/$$ ]; do sleep 0.1; done; exec aboard hook claude ${event} <../input.json`;
      machine.run("sh", "-c", `(${orphaned}) >/dev/null 2>&1 &`);
      await until("the hook to end", () => machine.processes().length === 0);
      assert.deepEqual(await machine.hands(claude), [], event);
    }
  });

  test("codex is turned back from a patch that goes through its shell", async (t) => {
    const machine = await startMachine(t, codex);
    machine.setup(codex);
    await machine.rivalHolds("path:db/");
    const chat = await machine.job(codex);
    const command = `cd db && apply_patch <<'EOF'\n${patch("schema.sql")}\nEOF`;
    assert.match(await chat.shell(command), /edit was not made/);
    assert.equal(machine.read(schema), "old\n");
    await chat.shell(command);
    assert.equal(machine.read(schema), "new\n");
    assert.match(machine.aboard(["doctor"]), /^FAIL +trust +Codex does not trust aboard's hooks/m);
  });

  test("copilot never speaks as the agent of claude, whose files it loads", async (t) => {
    const machine = await startMachine(t, copilot);
    machine.setup(claude);
    const chat = await machine.job(copilot);
    assert.doesNotMatch(chat.request.all + chat.request.tools, /You are @|aboard-post/);
    await chat.finish("Done.");
    // Copilot has cached the empty list of tools, and with a cache its first request does not wait for the server.
    rmSync(machine.path("~/.cache/copilot/mcp-tools"), { recursive: true, force: true });
    machine.setup({ name: "vscode" });
    machine.setup(copilot);
    await works(machine, copilot);
  });

  test("copilot is told the map once, however its first two hooks overlap", async (t) => {
    const machine = await startMachine(t, copilot);
    machine.setup(copilot);
    const hook = (event) => `COPILOT_CLI=1 aboard hook copilot ${event} <../input.json`;
    for (const [chat, between] of [";", "&", "&", "&", "&"].entries()) {
      machine.write("../input.json", { session_id: `chat${chat}`, source: "new", cwd: machine.repo });
      const told = machine.run("sh", "-c", `${hook("prompt")} ${between} ${hook("session-start")}; wait`);
      assert.equal(told.split("\n").filter((reply) => reply.includes("You are @")).length, 1, between);
    }
  });

  test("copilot's runtime works with the files that setup writes for vscode", async (t) => {
    const machine = await startMachine(t, copilot);
    machine.setup({ name: "vscode" });
    await works(machine, copilot, { name: "vscode" });
  });

  test("copilot frees its holds at its exit when its prompt came through a pipe", async (t) => {
    const machine = await startMachine(t, copilot);
    machine.setup(copilot);
    const chat = machine.model.chat(copilot);
    machine.spawn(copilot, ["--silent"]).stdin.end(chat.prompt);
    await chat.next();
    await chat.mcp("set_status", { holds: ["mine"] });
    assert.deepEqual(await machine.holds(), { mine: chat.hand });
    chat.say("Done.");
    await until("its hand to close", async () => (await machine.hands(copilot)).length === 0);
  });

  test("gemini gives each of an editor's sessions the map and one hand", async (t) => {
    const machine = await startMachine(t, gemini);
    machine.setup(gemini);
    const child = machine.spawn(gemini, ["--acp"]);
    const answers = new Map();
    createInterface(child.stdout).on("line", (line) => answers.set(JSON.parse(line).id, JSON.parse(line).result));
    const send = (id, method, params) =>
      child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
    send("hello", "initialize", { protocolVersion: 1, clientCapabilities: {} });
    await until("its greeting", () => answers.get("hello"));
    const chats = [machine.model.chat(gemini), machine.model.chat(gemini)];
    for (const chat of chats) {
      send(chat.prompt, "session/new", { cwd: machine.repo, mcpServers: [] });
      const { sessionId } = await until("a session", () => answers.get(chat.prompt));
      send(`turn ${chat.prompt}`, "session/prompt", { sessionId, prompt: [{ type: "text", text: chat.prompt }] });
      await chat.next();
    }
    assert.notEqual(chats[0].hand, chats[1].hand);
    for (const chat of chats) {
      await chat.mcp("post", { channel: "shop", body: "Aboard." });
      assert.equal((await lastPost(machine)).hand, chat.hand);
    }
    // Its shell names no session, so it is known only while one session is at work.
    chats[1].say("Done.");
    await until("the end of its turn", () => answers.get(`turn ${chats[1].prompt}`));
    assert.match(await chats[0].shell("aboard whoami"), RegExp(`You are @gemini-shop:${chats[0].hand} `));
  });
});
