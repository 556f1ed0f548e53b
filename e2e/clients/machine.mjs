// One user's machine for a test: a home, the repository `shop`, a board and the scripted model.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { dirname, join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { Worker } from "node:worker_threads";
import { binary, startBoard } from "../support/server.mjs";
import { clients } from "./clients.mjs";
import { startModel } from "./model.mjs";
import { Terminal } from "./tmux.mjs";
import { until } from "./wait.mjs";

assert.deepEqual(Object.keys(networkInterfaces()), ["lo"], "Run this through e2e/clients/run.");

/** Starts a machine on which these clients are installed and signed in. It ends with the test. */
export async function startMachine(t, ...installed) {
  const machine = new Machine(await startBoard(), await startModel());
  t.after(async () => {
    if (!t.passed) t.diagnostic(machine.describe());
    await machine.close();
  });
  machine.owner = await machine.board.owner();
  for (const client of installed) Object.assign(machine.env, client.prepare(machine));
  return machine;
}

class Machine {
  // Codex will not keep its helpers in a home under /tmp.
  root = mkdtempSync("/var/tmp/aboard-");
  home = join(this.root, "home");
  repo = join(this.root, "shop");
  /** A caller for the board's owner, ada. */
  owner;
  /** The board's address, as this machine reaches it. */
  url;
  #sessions = [];
  #proxy;

  constructor(board, model) {
    this.board = board;
    this.url = board.url;
    this.model = model;
    const bin = join(this.root, "bin");
    mkdirSync(bin);
    const programs = [...Object.values(clients), { name: "aboard", program: binary() }];
    for (const { name, program } of programs) symlinkSync(program, join(bin, name));
    symlinkSync(process.execPath, join(bin, "node"));
    // A loaded machine must not make a hook give up.
    this.env = { HOME: this.home, PATH: `${bin}:/usr/bin:/bin`, LANG: "C.UTF-8", ABOARD_HOOK_TIMEOUT: "8s" };
    // Some clients run a login shell, which would set its own.
    this.write("~/.bash_profile", `export PATH=${this.env.PATH}\n`);
    this.write("~/.gitconfig", "[user]\nname = test\nemail = test@example.com\n");
    this.write("db/schema.sql", "old\n");
    this.run("git", "init", "--quiet");
  }

  /** Where a file is: in the home if it begins with ~, or else in the repository. */
  path(name) {
    return resolve(this.repo, name.replace(/^~/, this.home));
  }

  write(name, content) {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), typeof content === "string" ? content : JSON.stringify(content));
  }

  read(name) {
    return readFileSync(this.path(name), "utf8");
  }

  /** Runs a command in the repository, and gives its output. */
  run(program, ...args) {
    return execFileSync(program, args, { cwd: this.repo, env: this.env, encoding: "utf8" });
  }

  /** Runs aboard in a folder of the repository, and gives its output whether or not it succeeds. */
  aboard(args, dir = ".") {
    const { stdout, stderr } = spawnSync("aboard", args, { cwd: this.path(dir), env: this.env, encoding: "utf8" });
    return stdout + stderr;
  }

  /** Runs `aboard setup`, and accepts what the client would ask at its first start. */
  setup(client, { flags = [], dir = "." } = {}) {
    const said = this.aboard(["setup", client.name, "--url", this.url, "--key", this.board.key, ...flags], dir);
    assert.match(said, /^Its token is in/m);
    client.accept?.(this, dir);
    return said;
  }

  /** Makes the board's list of tools take longer than some clients wait, unless they are told to. */
  async moveBoardAway() {
    this.#proxy = new Worker(new URL("distant.mjs", import.meta.url), { workerData: this.board.url });
    [this.url] = await once(this.#proxy, "message");
  }

  /** Another agent of the project takes a key. */
  async rivalHolds(key) {
    const rival = (await this.board.join("aider-shop", { project: "shop" })).hand("rival");
    await rival.call("PUT", "/v1/status", { text: "Reworking", holds: [key] });
    return rival;
  }

  /** Starts a client with pipes for its input and output. */
  spawn(client, args, dir = ".") {
    const child = spawn(client.name, args, { cwd: this.path(dir), env: this.env });
    let log = "";
    child.stderr.on("data", (more) => {
      log += more;
    });
    this.#sessions.push({ describe: () => `${client.name} logged:\n${log.slice(-2000)}` });
    return child;
  }

  /** Starts a headless job, and gives its chat with the first request. `finish` answers, and gives the job's output. */
  async job(client, dir = ".") {
    const chat = this.model.chat(client);
    const child = this.spawn(client, client.headless(chat.prompt), dir);
    child.stdin.end();
    const output = text(child.stdout);
    await chat.next();
    chat.finish = async (answer) => {
      chat.say(answer);
      await until("the end of the job", () => {
        assert.deepEqual(this.model.turns(), [], "it took another turn");
        return child.exitCode !== null;
      });
      return (await output).trim();
    };
    return chat;
  }

  /** Opens a client in a terminal of its own. */
  async terminal(client, { args = [], env = {} } = {}) {
    const terminal = new Terminal(this, client, `t${this.#sessions.length}`);
    this.#sessions.push(terminal);
    await terminal.open(args, env);
    return terminal;
  }

  /** The owner writes to a client's agent. */
  dm(client, body) {
    return this.owner.call("POST", "/v1/dm", { to: `${client.name}-shop`, body });
  }

  /** The hands of a client's agent that are not closed. */
  async hands(client) {
    const { actors } = await this.owner.call("GET", "/v1/actors");
    return actors.find(({ handle }) => handle === `${client.name}-shop`).hands;
  }

  /** Every key that is held, with the name of its hand. */
  async holds() {
    const { holds } = await this.owner.call("GET", "/v1/holds");
    return Object.fromEntries(holds.map(({ key, hand }) => [key, hand]));
  }

  describe() {
    const requests = this.model.received.slice(-4).map(({ news }) => `The model got:\n${news.slice(-400)}`);
    return [...this.#sessions.map((session) => session.describe()), ...requests].join("\n\n");
  }

  /** The processes that were started on this machine, which have its home in their environment. */
  processes() {
    const read = (pid, file) => {
      try {
        return readFileSync(`/proc/${pid}/${file}`, "utf8").split("\0");
      } catch {
        return [];
      }
    };
    return readdirSync("/proc")
      .filter((pid) => Number(pid) && read(pid, "environ").includes(`HOME=${this.home}`))
      .map((pid) => ({ pid: Number(pid), command: read(pid, "cmdline").join(" ") }));
  }

  /** Ends them as a power cut would. They are stopped first, so that none sees another go. */
  killAll() {
    for (let left = this.processes(); left.length > 0; left = this.processes()) {
      for (const signal of ["-STOP", "-KILL"]) spawnSync("kill", [signal, ...left.map(({ pid }) => pid)]);
    }
  }

  async close() {
    this.killAll();
    this.model.close();
    await this.#proxy?.terminate();
    await this.board.close();
    rmSync(this.root, { recursive: true, force: true });
  }
}
