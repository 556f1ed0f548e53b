// Drives a client in a tmux terminal.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { until } from "./wait.mjs";

export class Terminal {
  #machine;
  #client;
  #socket;
  #answers = 0;

  constructor(machine, client, name) {
    this.#machine = machine;
    this.#client = client;
    this.#socket = join(machine.root, name);
  }

  #tmux(...args) {
    return this.#machine.run("tmux", "-S", this.#socket, ...args);
  }

  async open(args, env) {
    const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
    const command = ["env", ...variables, this.#client.name, ...this.#client.terminal.args, ...args];
    this.#tmux("new-session", "-d", "-x", "160", "-y", "50", ...command, ";", "set", "remain-on-exit", "on");
    await this.#client.terminal.firstStart?.(this, this.#machine);
    await this.shows(this.#client.terminal.ready);
  }

  screen() {
    return this.#tmux("capture-pane", "-p", "-J");
  }

  shows(pattern) {
    return until(`${pattern} on the screen`, () => pattern.test(this.screen()));
  }

  press(...keys) {
    this.#tmux("send-keys", ...keys);
  }

  /** Waits for a dialog, and picks one of its options. */
  async choose(dialog, picked) {
    await this.shows(dialog);
    await until(`${picked} on the screen`, async () => {
      this.press("Down");
      await sleep(500);
      return picked.test(this.screen());
    });
    this.press("Enter");
    await until("the dialog to close", () => !dialog.test(this.screen()));
  }

  /** Types a line and enters it. */
  async type(line) {
    // A client drops what is typed while it redraws, and takes an Enter that follows at once for part of a paste.
    await until(`${line} on the screen`, async () => {
      this.press("C-u");
      this.press("-l", line);
      await sleep(1000);
      return this.screen().includes(line);
    });
    this.press("Enter");
  }

  /** Types a prompt, and gives its chat with the first request. */
  async prompt() {
    const chat = this.#machine.model.chat(this.#client);
    await this.type(chat.prompt);
    // A client that is still loading a chat can drop the Enter too.
    const retry = setInterval(() => this.press("Enter"), 10_000);
    await chat.next().finally(() => clearInterval(retry));
    return chat;
  }

  /** Ends a chat's turn, and waits until the client shows that it is idle. */
  async finish(chat) {
    const answer = `Answer ${++this.#answers}.`;
    chat.say(answer);
    await until(`${answer} on the screen`, () => this.screen().includes(answer));
    await this.idle();
  }

  idle() {
    return until("the end of the turn", () => {
      const screen = this.screen();
      // After a quick summary, Copilot may print that it is compacting below the line that says it has finished.
      const compacting = /Compacting|Compressing/i.test(screen) && !screen.includes("Compaction completed");
      return !compacting && !/esc.{0,10}(interrupt|cancel)/i.test(screen);
    });
  }

  /** Cuts a chat's turn short, as its user would. */
  async interrupt(chat) {
    await until("the request to be dropped", async () => {
      this.press("Escape");
      await sleep(1000);
      return chat.request.closed;
    });
    await this.idle();
  }

  async quit() {
    await this.type("/exit");
    await until("its exit", () => this.#tmux("display", "-p", "#{pane_dead}").trim() === "1");
  }

  /** Closes the window, without telling the client. */
  close() {
    this.#tmux("respawn-pane", "-k", "true");
  }

  describe() {
    return `The terminal of ${this.#client.name} shows:\n${this.screen().replace(/\s*\n/g, "\n")}`;
  }
}
