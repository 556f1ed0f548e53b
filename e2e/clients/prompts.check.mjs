// The real clients' permission prompts in a terminal, answered there and from the board.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { clients } from "./clients.mjs";
import { startMachine } from "./machine.mjs";
import { until } from "./wait.mjs";

const { claude, codex, copilot, gemini, opencode, qwen } = clients;
const options = ["Red", "Blue"].map((label) => ({ label, description: `All in ${label}` }));
const questions = [{ question: "Which colour?", header: "Colour", options, multiSelect: false }];

/** Changes a JSON file of the machine. */
const amend = (machine, name, more) => machine.write(name, { ...JSON.parse(machine.read(name)), ...more });

/** How to make each client ask before a command, what its dialog says, and its tool for questions. */
const asking = {
  claude: {
    prepare: (machine) => amend(machine, "~/.claude/settings.json", { permissions: { defaultMode: "default" } }),
    dialog: /Do you want to/,
    question: { name: "AskUserQuestion", input: { questions } },
  },
  codex: {
    prepare(machine) {
      const settings = machine.read("~/.codex/config.toml").replace("workspace-write", "read-only");
      machine.write("~/.codex/config.toml", `approval_policy = "on-request"\n${settings}`);
    },
    shell: codex.escalatedShell,
    dialog: /Would you like to/,
  },
  opencode: {
    prepare: (machine) =>
      amend(machine, "~/.config/opencode/opencode.json", { permission: { bash: "ask", edit: "ask" } }),
    dialog: /Permission required/,
    question: { name: "question", input: { questions } },
  },
  gemini: { prepare: (machine) => amend(machine, "~/.gemini/settings.json", { tools: {} }), dialog: /Allow once/ },
  qwen: { prepare: (machine) => amend(machine, "~/.qwen/settings.json", { permissions: {} }), dialog: /allow once/i },
  copilot: { args: [], dialog: /Do you want to/ },
};

/** Opens a client that asks, and starts a turn. */
async function open(t, client, flags) {
  const { prepare, args = client.terminal.args, shell = client.shell, ...rest } = asking[client.name];
  const machine = await startMachine(t, client);
  prepare?.(machine);
  machine.setup(client, { flags });
  const terminal = await machine.terminal({ ...client, terminal: { ...client.terminal, args } });
  const chat = await terminal.prompt();
  const thread = async () => (await machine.owner.call("GET", `/v1/channels/@${client.name}-shop/messages`)).messages;
  return {
    ...rest,
    machine,
    terminal,
    chat,
    shell,
    thread,
    is: (doing) => until(doing, async () => (await machine.hands(client)).some(({ activity }) => activity === doing)),
    /** Waits for an open request that shows a text. */
    request: (text) => until(text, async () => (await thread()).find((m) => m.flagged && m.body.includes(text))),
    answer: ({ seq }, body) => machine.owner.call("POST", "/v1/dm", { to: `${client.name}-shop`, body, replyTo: seq }),
    /** Presses a key until the dialog goes. A client ignores keys for a moment after it shows one. */
    async press(key) {
      // A hook looks for Claude Code's dialog five times a second, so it can miss one that nobody had time to read.
      await sleep(1000);
      await until("the dialog to close", async () => {
        terminal.press(key);
        await sleep(1000);
        return !rest.dialog.test(terminal.screen());
      });
    },
  };
}

describe("at a prompt", { concurrency: 2 }, () => {
  for (const client of [claude, codex, opencode]) {
    test(`${client.name} takes an answer from the board or from its terminal`, async (t) => {
      const session = await open(t, client, ["--approvals"]);
      const { machine, terminal, chat, shell, dialog, is, request, answer } = session;
      /** Makes a call, and waits until both the terminal and the board ask about it. */
      const ask = async (call, text) => {
        chat.request.answer(call);
        const asked = await request(text);
        await terminal.shows(dialog);
        await is("waiting");
        return asked;
      };

      await answer(await ask(shell("touch first && expr 6000 + 42"), "touch first && expr 6000 + 42"), "Allow");
      assert.match(await chat.next(), /6042/);
      await is("working");

      await answer(await ask(shell("touch second"), "touch second"), "Not on a Friday");
      assert.match(await chat.next(), /Their reason: Not on a Friday/);
      assert.ok(!existsSync(machine.path("second")));

      if (client.read) await chat.use(client.read(machine.path("db/schema.sql")));
      const edit = await ask(client.edit(machine.path("db/schema.sql")), "db/schema.sql");
      assert.match(edit.body, /- ?old\n\+ ?new/);
      await answer(edit, "Allow");
      await chat.next();
      assert.equal(machine.read("db/schema.sql"), "new\n");

      if (session.question) {
        chat.request.answer(session.question);
        const asked = await request("Which colour?");
        assert.deepEqual(asked.metadata.options, ["Red", "Blue"]);
        await answer(asked, "Sea green");
        assert.match(await chat.next(), /Sea green/);
      }

      // The request closes while the command still runs.
      machine.run("mkfifo", "gate");
      const third = await ask(shell("touch third; cat gate"), "touch third");
      await session.press("Enter");
      const note = async ({ seq }) => (await session.thread()).find(({ answers }) => answers === seq)?.body;
      assert.match(await until("its withdrawal", () => note(third)), /answered at the terminal/);
      await is("working");
      machine.run("sh", "-c", ": >gate");
      await chat.next();

      const fourth = await ask(shell("touch fourth"), "touch fourth");
      await session.press("Escape");
      assert.match(await until("its withdrawal", () => note(fourth)), /answered at the terminal/);
      await is("idle");
      await until("the hooks to end", () => !machine.processes().some(({ command }) => / permission/.test(command)));
      assert.ok(!existsSync(machine.path("fourth")));
    });
  }

  test("claude leaves plan mode when its owner allows the plan", async (t) => {
    const { chat, request, answer } = await open(t, claude, ["--approvals"]);
    await chat.use({ name: "EnterPlanMode", input: {} });
    const file_path = chat.request.all.match(/\/\S+\/plans\/[\w-]+\.md/)[0];
    await chat.use({ name: "Write", input: { file_path, content: "# Plan\nAdd the orders table." } });
    chat.request.answer({ name: "ExitPlanMode", input: {} });
    await answer(await request("# Plan\nAdd the orders table."), "Allow");
    assert.match(await chat.next(), /approved your plan/);
  });

  test("claude shows a background subagent's dialog at once", async (t) => {
    const { machine, terminal, chat, dialog, is, press } = await open(t, claude, ["--approvals"]);
    const subagent = machine.model.chat(claude);
    const { name, input } = claude.subagent(subagent.prompt);
    await chat.use({ name, input: { ...input, run_in_background: true } });
    await subagent.next();
    subagent.request.answer(claude.shell("touch first"));
    await terminal.shows(dialog);
    await is("waiting");
    await press("Enter");
    await subagent.next();
    await is("working");
  });

  for (const client of [gemini, qwen, copilot]) {
    test(`${client.name} shows as waiting until its user answers`, async (t) => {
      const { terminal, chat, shell, dialog, is, press } = await open(t, client);
      await is("working");
      chat.request.answer(shell("touch first"));
      await terminal.shows(dialog);
      await is("waiting");
      await press("Enter");
      await chat.next();
      await is("working");
      await terminal.finish(chat);
      await is("idle");
    });
  }
});
