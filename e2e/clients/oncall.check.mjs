// The real clients on call: `aboard run` starts them, and no terminal is open.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { describe, test } from "node:test";
import { clients } from "./clients.mjs";
import { startMachine } from "./machine.mjs";
import { until } from "./wait.mjs";

const { claude, codex, gemini, opencode, qwen } = clients;

/** Saves what Codex would, were its user to accept the hooks in a terminal. */
async function trustCodexHooks(machine) {
  const server = machine.spawn(codex, ["app-server"]);
  const send = (id, method, params) => server.stdin.write(`${JSON.stringify({ id, method, params })}\n`);
  send(1, "initialize", { clientInfo: { name: "test", version: "1" } });
  for await (const line of createInterface(server.stdout)) {
    const { id, result } = JSON.parse(line);
    if (id === 1) send(2, "hooks/list", { cwds: [machine.repo] });
    if (id !== 2) continue;
    const trust = ({ key, currentHash }) => `[hooks.state."${key}"]\ntrusted_hash = "${currentHash}"\n`;
    const settings = "~/.codex/config.toml";
    machine.write(settings, machine.read(settings) + result.data[0].hooks.map(trust).join(""));
    server.stdin.end();
  }
}

/** For the clients whose prompts the runner relays itself: the settings that make each ask before a command. */
const askFirst = {
  gemini: ["~/.gemini/settings.json", { tools: { shell: { enableInteractiveShell: false } } }],
  opencode: ["~/.config/opencode/opencode.json", { permission: { bash: "ask" } }],
};

function configure(machine, file, settings) {
  machine.write(file, { ...JSON.parse(machine.read(file)), ...settings });
}

/** Starts `aboard run`, and waits until the board shows the agent as on call. */
async function run(machine, handle, ...args) {
  const runner = machine.spawn({ name: "sh" }, ["-c", 'exec aboard run "$@" >&2', "sh", ...args]);
  await until(`${handle} to be on call`, async () => {
    assert.equal(runner.exitCode, null);
    const { actors } = await machine.owner.call("GET", "/v1/actors");
    return actors.find((actor) => actor.handle === handle).onCall;
  });
  return runner;
}

/** Puts a client on call. Its files are not committed, so each worktree has to be given them. */
async function onCall(machine, client, ...flags) {
  machine.run("git", "add", "db");
  machine.run("git", "commit", "--quiet", "--allow-empty", "--message", "Begin");
  machine.setup(client);
  if (client === codex) await trustCodexHooks(machine);
  return run(machine, `${client.name}-shop`, client.name, ...flags);
}

/** Waits for the first request of a session that has been started. */
async function started(machine, client) {
  const chat = machine.model.unprompted(client);
  await chat.next();
  return chat;
}

async function messages(machine, channel) {
  return (await machine.owner.call("GET", `/v1/channels/${channel}/messages`)).messages;
}

function replyTo(machine, { message }) {
  return until(`a reply to ${message.seq}`, async () =>
    (await messages(machine, message.channelId)).find(({ answers }) => answers === message.seq),
  );
}

function sessionsEnd(machine, client) {
  return until("its sessions to end", async () => (await machine.hands(client)).every(({ onCall }) => onCall));
}

/** Has the model run a command that needs permission, and answers the request. Gives what the model is told. */
async function decide(machine, client, chat, command, body) {
  const told = chat.shell(command);
  const flag = await until("a request", async () => (await machine.owner.call("GET", "/v1/flags")).messages[0]);
  assert.ok(flag.body.includes(command), flag.body);
  await machine.owner.call("POST", "/v1/dm", { to: `${client.name}-shop`, body, replyTo: flag.seq });
  return told;
}

describe("on call", { concurrency: 2 }, () => {
  // Gemini is first, since its follow-up has to wait for the next minute.
  for (const client of [gemini, opencode, claude, codex]) {
    test(`${client.name}: a person's word starts it in a worktree, and a follow-up resumes it`, async (t) => {
      const machine = await startMachine(t, client);
      const asks = askFirst[client.name];
      if (asks) configure(machine, ...asks);
      const runner = await onCall(machine, client, "--sessions", "2");
      const word = await machine.dm(client, "WHAT-IS-THE-TIME");
      const chat = await started(machine, client);
      assert.doesNotMatch(chat.request.all, /WHAT-IS-THE-TIME/);
      assert.match(await chat.mcp("whoami", { map: true }), RegExp(`Started for message ${word.message.seq}`));
      assert.match(await chat.mcp("inbox"), /WHAT-IS-THE-TIME/);
      assert.doesNotMatch(chat.request.fromUser, /WHAT-IS-THE-TIME/);
      const [hand, ...others] = (await machine.hands(client)).filter(({ onCall }) => !onCall);
      assert.deepEqual(others, []);
      assert.equal(chat.hand, hand.name, "its hooks speak as the same hand");
      assert.match(hand.where.branch, /^aboard\//);
      if (asks) {
        const told = await decide(machine, client, chat, "aboard whoami --peek", "Allow");
        assert.match(told, RegExp(`You are @${client.name}-shop:${hand.name} `));
      }
      chat.say("IT-IS-NOON");
      assert.partialDeepStrictEqual(await replyTo(machine, word), { body: "IT-IS-NOON", hand: hand.name });

      const followUp = await machine.dm(client, "Are you sure?");
      const resumed = await started(machine, client);
      assert.match(resumed.request.all, /IT-IS-NOON/);
      await resumed.mcp("dm", { to: "ada", body: "Quite.", replyTo: followUp.message.seq });
      resumed.say("I have answered.");
      await sessionsEnd(machine, client);
      const last = (await messages(machine, word.message.channelId)).at(-1);
      assert.partialDeepStrictEqual(last, { body: "Quite.", hand: hand.name });
      await until("its unused worktree to go", () => !machine.run("git", "worktree", "list").includes("aboard/"));

      runner.kill();
      assert.deepEqual(await once(runner, "exit"), [0, null]);
      assert.deepEqual(machine.processes(), []);
    });
  }

  test("codex: its human is asked once for each command, and allows one and denies one", async (t) => {
    const machine = await startMachine(t, codex);
    machine.write("~/.codex/config.toml", `approval_policy = "on-request"\n${machine.read("~/.codex/config.toml")}`);
    await onCall(machine, codex);
    const word = await machine.dm(codex, "Make two files.");
    const chat = await started(machine, codex);
    const outsideSandbox = { shell: (command) => chat.use(codex.escalatedShell(command)) };
    await decide(machine, codex, outsideSandbox, "touch allowed", "Allow");
    assert.match(await decide(machine, codex, outsideSandbox, "touch denied", "ONE-IS-ENOUGH"), /ONE-IS-ENOUGH/);
    assert.match(machine.run("ls"), /^allowed\ndb\n$/);
    const requests = (await messages(machine, word.message.channelId)).filter(({ metadata }) => metadata?.approval);
    assert.equal(requests.length, 2);
  });

  test("two agents on call finish a lead's three dependent tasks", async (t) => {
    const machine = await startMachine(t, claude, codex);
    await onCall(machine, claude);
    await onCall(machine, codex);
    const lead = await machine.board.join("planner");
    await machine.owner.call("PATCH", "/v1/agents/planner", { lead: true });
    const plan = [];
    for (const client of [claude, codex, claude]) {
      const post = { body: `@${client.name}-shop STEP-${plan.length}`, task: true, needs: plan.map(({ seq }) => seq) };
      const { message } = await lead.call("POST", "/v1/channels/shop/messages", post);
      plan.push({ client, seq: message.seq });
    }
    for (const [step, { client, seq }] of plan.entries()) {
      const chat = await started(machine, client);
      assert.match(chat.request.all, RegExp(`Started for task ${seq}`));
      assert.match(await chat.mcp("task", { action: "take", seq }), RegExp(`STEP-${step}`));
      chat.request.answer(client.mcp("post", { channel: "shop", body: "Done.", replyTo: seq, done: true }));
      // The next task is ready at once, so the next request may be another session's.
      const { unanswered } = machine.model;
      const own = `You are @${client.name}-shop:${chat.hand} `;
      const last = await until("its last request", () => unanswered.find(({ all }) => all.includes(own)));
      unanswered.splice(unanswered.indexOf(last), 1);
      last.answer({ text: "That is all." });
    }
    await sessionsEnd(machine, claude);
    await sessionsEnd(machine, codex);
    const { tasks } = await machine.owner.call("GET", "/v1/tasks?state=all");
    assert.deepEqual(
      tasks.map(({ task }) => task.doneBy),
      ["claude-shop", "codex-shop", "claude-shop"],
    );
    assert.doesNotMatch(JSON.stringify(await messages(machine, "shop")), /That is all/);
  });

  test("an agent with no setup works through ACP, and its human allows one command and denies one", async (t) => {
    const machine = await startMachine(t, qwen);
    configure(machine, "~/.qwen/settings.json", { permissions: { allow: ["mcp__aboard"] } });
    await machine.moveBoardAway();
    machine.aboard(["join", "qwen-shop", "--url", machine.url, "--key", machine.board.key]);
    await run(machine, "qwen-shop", "--acp", "qwen --acp");
    const word = await machine.dm(qwen, "MAKE-TWO-FILES");
    const chat = await started(machine, qwen);
    assert.match(await chat.mcp("inbox"), /MAKE-TWO-FILES/);
    await decide(machine, qwen, chat, "touch allowed", "Allow");
    await decide(machine, qwen, chat, "touch denied", "ONE-IS-ENOUGH");
    assert.match(machine.run("ls"), /^allowed\ndb\n$/);
    if (!/gave a reason/.test(chat.request.news)) {
      chat.say("That was denied.");
      assert.match(await chat.next(), /gave a reason/);
    }
    assert.match(await chat.mcp("read", { channel: "@ada" }), /ONE-IS-ENOUGH/);
    chat.say("I made one.");
    assert.equal((await replyTo(machine, word)).body, "I made one.");
  });
});
