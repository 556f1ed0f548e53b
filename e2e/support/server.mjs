// Starts real boards for the Node tests.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const root = resolve(import.meta.dirname, "../..");
let built = process.env.ABOARD_BIN && resolve(process.env.ABOARD_BIN);

/** The program that ABOARD_BIN names, or else one built from this checkout. */
export function binary() {
  built ||= execFileSync("go", ["run", "./e2e/support/build"], { cwd: root, encoding: "utf8" }).trim();
  return built;
}

/** An environment with a home of its own and none of the caller's ABOARD_* or agent client's variables. */
export function cleanEnv(home, extra = {}) {
  return { PATH: process.env.PATH, HOME: home, USERPROFILE: home, TMPDIR: tmpdir(), ...extra };
}

/** Starts a board on a free port, with the owner `ada` and no rate limit. `flags` go to `aboard serve`. */
export async function startBoard({ flags = [], env = {} } = {}) {
  const board = new Board(flags, env);
  try {
    await board.start();
    board.key = await board.printed(/abk_\w{32}/);
    board.link = await board.printed(/http\S+#code=\w+/);
    return board;
  } catch (error) {
    await board.close();
    throw error;
  }
}

class Board {
  /** The board's address, which a restart keeps. */
  url = "";
  /** The boarding key. */
  key = "";
  /** The owner's first sign-in link, which works once. */
  link = "";
  stdout = "";
  stderr = "";
  home = mkdtempSync(join(tmpdir(), "aboard-"));
  data = join(this.home, "data");

  #flags;
  #env;
  #process;
  #session;
  #killOnExit = () => this.#process?.kill("SIGKILL");

  constructor(flags, env) {
    this.#flags = flags;
    this.#env = cleanEnv(this.home, env);
  }

  async start() {
    const listen = this.url ? new URL(this.url).host : "127.0.0.1:0";
    const defaults = ["--data", this.data, "--listen", listen, "--handle", "ada", "--email", "ada@example.com"];
    this.#process = spawn(binary(), ["serve", ...defaults, "--rate-limit", "0", ...this.#flags], { env: this.#env });
    process.once("exit", this.#killOnExit);
    for (const name of ["stdout", "stderr"]) {
      this.#process[name].setEncoding("utf8").on("data", (text) => {
        this[name] += text;
      });
    }
    this.url ||= new URL(await this.printed(/http\S+#code=/)).origin;
    if (this.#flags.includes("--url")) {
      // The link then names the public address, which leads nowhere in a test.
      this.url = `http://${await this.#until("listening", () => this.stderr.match(/listen=(\S+)/)?.[1])}`;
    }
    await this.#until("readiness", async () => (await fetch(`${this.url}/readyz`).catch(() => null))?.ok);
  }

  /** Stops the server and keeps its data. */
  async stop(signal = "SIGTERM") {
    process.off("exit", this.#killOnExit);
    if (this.#process?.kill(signal)) await once(this.#process, "close");
  }

  async restart(signal) {
    await this.stop(signal);
    await this.start();
  }

  /** Stops the server and removes its data. */
  async close() {
    await this.stop();
    rmSync(this.home, { recursive: true, force: true });
  }

  /** Waits for the server to print a match, from character `from` of its output on. */
  printed(pattern, from = 0) {
    return this.#until(pattern, () => this.stdout.slice(from).match(pattern)?.[0]);
  }

  /** A fresh sign-in link for the owner, or for whoever has this address. */
  signInLink(email) {
    const args = ["admin", "link", "--data", this.data, ...(email ? ["--email", email] : [])];
    return execFileSync(binary(), args, { env: this.#env, encoding: "utf8" }).match(/http\S+#code=\w+/)[0];
  }

  /** A caller with this credential: `await caller.call("POST", "/v1/dm", {…})` gives the JSON, or throws the problem. */
  as(token, hand) {
    const headers = { ...(token && { authorization: `Bearer ${token}` }), ...(hand && { "x-aboard-hand": hand }) };
    const call = async (method, path, body) => {
      const response = await fetch(this.url + path, { method, headers, body: body && JSON.stringify(body) });
      const text = await response.text();
      if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
      return text ? JSON.parse(text) : undefined;
    };
    return { token, call, hand: (name) => this.as(token, name) };
  }

  /** Boards an agent, and gives a caller for it. */
  async join(handle, more = {}) {
    const { token } = await this.as(this.key).call("POST", "/v1/join", { handle, ...more });
    return this.as(token);
  }

  /** A caller for the owner. It leaves `link` unspent. */
  async owner() {
    if (!this.#session) {
      const code = this.signInLink().split("#code=")[1];
      this.#session = (await this.as().call("POST", "/v1/auth/verify", { code, bearer: true })).session;
    }
    return this.as(this.#session);
  }

  async #until(what, probe) {
    for (const deadline = Date.now() + 60_000; ; await sleep(20)) {
      const found = await probe();
      if (found) return found;
      if (this.#process.exitCode !== null || Date.now() > deadline) {
        throw new Error(`aboard serve did not get to ${what}:\n${this.stderr}`);
      }
    }
  }
}
