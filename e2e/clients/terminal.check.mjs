// The real clients in terminals that nobody touches, each after `aboard setup` alone.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { clients } from "./clients.mjs";
import { startMachine } from "./machine.mjs";
import { until } from "./wait.mjs";

const { claude, codex, copilot, gemini, opencode, qwen } = clients;
const wakeable = [claude, codex, opencode, qwen];
/** These make a new chat a new session. */
const perChat = [codex, copilot, opencode];
const nudge = /aboard: \d+ words? waiting for you/;
const alarm = /error|failed|blocked by|blocking|problem/i;
const schema = "db/schema.sql";

/** Starts a machine with one client set up and open. */
async function open(t, client, options) {
  const machine = await startMachine(t, client);
  machine.setup(client);
  return { machine, terminal: await machine.terminal(client, options) };
}

function listening(machine, client) {
  return until("a waiter", async () => (await machine.hands(client)).some(({ live }) => live));
}

/** No event proves that a turn will not start, so this waits several times as long as a wake takes. */
async function staysQuiet(machine) {
  await sleep(6000);
  assert.deepEqual(machine.model.turns(), []);
}

/** Sends a word, which must start a turn in this chat and reach the model only through its inbox. */
async function wakes(machine, client, chat, body) {
  await machine.dm(client, body);
  assert.match(await chat.next(), nudge);
  assert.doesNotMatch(chat.request.all, RegExp(body));
  assert.match(await chat.mcp("inbox", { ack: true }), RegExp(body));
}

describe("in a terminal", { concurrency: 2 }, () => {
  test("claude hands a path to an idle codex, which waits for it, edits and answers", async (t) => {
    const machine = await startMachine(t, claude, codex);
    machine.setup(claude);
    machine.setup(codex);
    const [left, right] = [await machine.terminal(claude), await machine.terminal(codex)];
    const first = await left.prompt();
    await first.mcp("set_status", { text: "Adding orders", holds: ["path:db/"] });
    await first.mcp("post", { channel: "shop", body: "@codex-shop renew the schema when I am done" });
    await left.finish(first);

    const second = machine.model.unprompted(codex);
    assert.match(await second.next(), nudge);
    assert.match(await second.mcp("inbox", { ack: true }), /renew the schema/);
    assert.match(
      await second.edit(machine.path(schema)),
      RegExp(`edit was not made.*@claude-shop:${first.hand} `, "s"),
    );
    assert.match(await second.mcp("set_status", { holds: ["path:db/"] }), /held/);
    await second.mcp("post", { channel: "shop", body: "@claude-shop I am waiting for db/" });
    await right.finish(second);
    assert.equal(machine.read(schema), "old\n");

    assert.match(await first.next(), nudge);
    assert.match(await first.mcp("inbox", { ack: true }), /waiting for db/);
    await first.mcp("set_status", { clear: true });
    await left.finish(first);

    assert.match(await second.next(), /a key that you were refused is free/);
    await second.mcp("set_status", { holds: ["path:db/"] });
    await second.edit(machine.path(schema));
    assert.equal(machine.read(schema), "new\n");
    await second.mcp("post", { channel: "shop", body: "@claude-shop it is renewed" });
    await right.finish(second);

    assert.match(await first.next(), nudge);
    assert.match(await first.mcp("inbox", { ack: true }), /it is renewed/);
    assert.doesNotMatch(machine.aboard(["doctor"]), /^(FAIL|note)/m);
  });

  for (const client of Object.values(clients)) {
    test(`${client.name} keeps its own hand through compaction, a new chat and a resume`, async (t) => {
      const { machine, terminal: other } = await open(t, client);
      const terminal = await machine.terminal(client);
      let chat = await terminal.prompt();
      let { hand } = chat;
      await chat.mcp("set_status", { holds: ["mine"] });
      await terminal.finish(chat);
      const sibling = await other.prompt();
      await sibling.mcp("set_status", { holds: ["theirs"] });
      await other.finish(sibling);

      const asked = machine.model.received.length;
      await terminal.type(client.terminal.compact);
      await until("a summary", () => machine.model.received.length > asked);
      await terminal.shows(/compact(ed|ion)|compress(ed|ion)|Compaction/i);
      await terminal.idle();
      chat = await terminal.prompt();
      assert.match(chat.request.all, RegExp(`You are @\\S+:${hand} .*Your status .*"mine"`, "s"));
      await terminal.finish(chat);

      await terminal.type(client.terminal.clear);
      await until("an empty chat", () => !terminal.screen().includes(chat.prompt));
      chat = await terminal.prompt();
      assert.equal(chat.request.all.split("You are @").length, 2);
      assert.equal(chat.hand === hand, !perChat.includes(client));
      await until("the old chat's holds to end", async () =>
        [undefined, chat.hand].includes((await machine.holds()).mine),
      );
      hand = chat.hand;
      await chat.mcp("set_status", { holds: ["mine"] });
      assert.deepEqual(await machine.holds(), { mine: hand, theirs: sibling.hand });
      await terminal.finish(chat);

      const refused = await other.prompt();
      assert.match(await refused.mcp("set_status", { holds: ["mine"] }), /held/);
      await other.finish(refused);
      await other.quit();
      await until("its holds to end", async () => !(await machine.holds()).theirs);
      assert.deepEqual(await machine.holds(), { mine: hand });
      // Its chat is then the latest, which is the one that a client resumes.
      await terminal.finish(await terminal.prompt());
      await terminal.quit();
      await until("every hand to close", async () => (await machine.hands(client)).length === 0);
      chat = await (await machine.terminal(client, { args: client.terminal.resume })).prompt();
      await chat.mcp("set_status", { holds: ["mine"] });
      assert.deepEqual(await machine.holds(), { mine: hand });
    });
  }

  for (const client of wakeable) {
    test(`${client.name} wakes before its first turn, when idle and after an interrupt, but not once left`, async (t) => {
      const { machine, terminal } = await open(t, client);
      await listening(machine, client);
      for (const body of ["/pause", "/resume"])
        await machine.owner.call("POST", "/v1/channels/general/messages", { body });
      await staysQuiet(machine);
      let chat = machine.model.unprompted(client);
      await wakes(machine, client, chat, "FIRST-ORDER");
      assert.match(chat.request.all, /You are @/);
      await terminal.finish(chat);
      await wakes(machine, client, chat, "SECOND-ORDER");

      // One that comes as the turn ends is not missed, and is no error.
      await machine.dm(client, "LATE-ORDER");
      chat.say("Done.");
      assert.match(await chat.next(), nudge);
      await chat.mcp("inbox", { ack: true });
      await terminal.finish(chat);
      assert.doesNotMatch(terminal.screen(), alarm);

      chat = await terminal.prompt();
      await chat.mcp("whoami");
      await machine.dm(client, "BEFORE-THE-INTERRUPT");
      await sleep(3000);
      await terminal.interrupt(chat);
      await staysQuiet(machine);
      await wakes(machine, client, chat, "THIRD-ORDER");
      await terminal.finish(chat);

      await terminal.type(client.terminal.clear);
      await until("an empty chat", () => !terminal.screen().includes(chat.prompt));
      await sleep(1000);
      chat = machine.model.unprompted(client);
      await wakes(machine, client, chat, "FOURTH-ORDER");
      await terminal.finish(chat);
      await staysQuiet(machine);

      await terminal.quit();
      await machine.dm(client, "Anyone there?");
      await staysQuiet(machine);
      assert.deepEqual(await machine.hands(client), []);
    });
  }

  for (const client of [claude, codex]) {
    test(`a tag wakes one of two idle terminals of ${client.name}, and the other if that does nothing`, async (t) => {
      const { machine, terminal } = await open(t, client);
      const sessions = [];
      for (const one of [terminal, await machine.terminal(client)]) {
        const chat = await one.prompt();
        await chat.mcp("inbox", { ack: true });
        await one.finish(chat);
        sessions.push({ terminal: one, chat });
      }
      await until("two waiters", async () => (await machine.hands(client)).filter(({ live }) => live).length === 2);
      const tag = async () => {
        await machine.owner.call("POST", "/v1/channels/shop/messages", { body: `@${client.name}-shop have a look` });
        const { prompt } = await until("a turn", () => machine.model.unanswered.find(({ closed }) => !closed));
        const [woken, other] = sessions[0].chat.prompt === prompt ? sessions : sessions.toReversed();
        assert.match(await woken.chat.next(), nudge);
        await staysQuiet(machine);
        return [woken, other];
      };

      const [first] = await tag();
      await first.chat.mcp("inbox", { ack: true });
      await first.terminal.finish(first.chat);
      await staysQuiet(machine);

      const [idler, second] = await tag();
      await idler.terminal.finish(idler.chat);
      assert.match(await second.chat.next(), nudge);
    });
  }

  for (const client of [gemini, copilot]) {
    test(`${client.name} goes on for a word that comes as its turn ends`, async (t) => {
      const { machine, terminal } = await open(t, client);
      const chat = await terminal.prompt();
      await machine.dm(client, "LATE-ORDER");
      chat.say("Done.");
      assert.match(await chat.next(), nudge);
      assert.match(await chat.mcp("inbox", { ack: true }), /LATE-ORDER/);
      await terminal.finish(chat);
      assert.doesNotMatch(terminal.screen(), alarm);
    });
  }

  test("claude keeps its holds when its server is reconnected, and not when its terminal is closed", async (t) => {
    const { machine, terminal } = await open(t, claude);
    const chat = await terminal.prompt();
    await chat.mcp("set_status", { holds: ["mine"] });
    await terminal.finish(chat);
    const bridge = () => machine.processes().find(({ command }) => command.startsWith("aboard mcp"))?.pid;
    const first = bridge();
    await terminal.type("/mcp reconnect aboard");
    await until("a new bridge", () => ![first, undefined].includes(bridge()));
    await (await terminal.prompt()).mcp("set_status", { text: "Still here" });
    assert.deepEqual(await machine.holds(), { mine: chat.hand });
    terminal.close();
    await until("its hand to close", async () => (await machine.hands(claude)).length === 0);
  });

  test("codex gives no terminal the hand or the agent that the first one named", async (t) => {
    const machine = await startMachine(t, codex);
    machine.setup(codex);
    const { token } = await machine.board.join("other");
    const first = await machine.terminal(codex, { env: { ABOARD_HAND: "desk", ABOARD_TOKEN: token } });
    const chats = [await first.prompt(), await (await machine.terminal(codex)).prompt()];
    for (const [i, chat] of chats.entries()) await chat.mcp("set_status", { holds: [`key-${i}`] });
    assert.deepEqual(await machine.holds(), { "key-0": chats[0].hand, "key-1": chats[1].hand });
    assert.equal((await machine.hands(codex)).length, 2);
  });

  test("codex keeps its holds when a subagent ends", async (t) => {
    const { machine, terminal } = await open(t, codex);
    const chat = await terminal.prompt();
    await chat.mcp("set_status", { holds: ["mine"] });
    const helper = machine.model.chat(codex);
    await chat.use(codex.subagent(helper.prompt));
    await helper.next();
    await helper.mcp("whoami");
    helper.say("Done.");
    await terminal.finish(chat);
    await staysQuiet(machine);
    await wakes(machine, codex, chat, "NEXT-ORDER");
    assert.deepEqual(await machine.holds(), { mine: chat.hand });
  });

  test("codex takes no turn in a chat that was left, where its daemon keeps such chats for a minute", async (t) => {
    const machine = await startMachine(t, codex);
    machine.setup(codex);
    machine.write(".codex/config.toml", machine.read(".codex/config.toml").replace(/_secs = 0/, "_secs = 60"));
    const [staying, leaving] = [await machine.terminal(codex), await machine.terminal(codex)];
    const chat = await staying.prompt();
    await staying.finish(chat);
    await leaving.finish(await leaving.prompt());
    await leaving.quit();
    await wakes(machine, codex, chat, "NEXT-ORDER");
    assert.deepEqual(machine.model.turns(), []);
    assert.deepEqual(
      (await machine.hands(codex)).map(({ name }) => name),
      [chat.hand],
    );
  });
});
