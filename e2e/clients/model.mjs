// A model server whose every answer comes from the test. What it receives is all that an agent is ever told.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { apis } from "./apis.mjs";
import { until } from "./wait.mjs";

/** The answer to every request for a title or a summary. After compaction it comes back as part of the chat. */
const snapshot = "<state_snapshot>Work goes on.</state_snapshot>";
const summary = /CONTEXT CHECKPOINT COMPACTION|(create|write|provide) a (detailed|concise) summary|<state_snapshot>/i;

export async function startModel() {
  const model = new Model();
  await once(model.server.listen(0, "127.0.0.1"), "listening");
  model.url = `http://127.0.0.1:${model.server.address().port}`;
  return model;
}

class Model {
  url = "";
  server = createServer((incoming, response) => this.#serve(incoming, response).catch(() => response.destroy()));
  /** The requests that no chat has taken yet. */
  unanswered = [];
  /** Every request, oldest first. */
  received = [];
  #chats = 0;

  /** Begins a chat. A request belongs to the chat whose `prompt` is the last that a user said in it. */
  chat(client) {
    return new Chat(this, client, `RUN_${++this.#chats}_`);
  }

  /** The chat of a session that takes a turn before anyone has typed in it. */
  unprompted(client) {
    return new Chat(this, client, undefined);
  }

  /** What is new in each request that nobody has answered. It is empty when the clients are idle. */
  turns() {
    return this.unanswered.filter(({ closed }) => !closed).map(({ news }) => news);
  }

  close() {
    this.server.close().closeAllConnections();
  }

  async #serve(incoming, response) {
    const path = new URL(incoming.url, this.url).pathname;
    const api = apis.find((one) => one.path.test(path));
    if (!api || incoming.method !== "POST") return response.writeHead(404).end();
    const body = await json(incoming);
    const request = new Request(api.read(body), (answer) => {
      const written = api.write(answer, body, path);
      const streamed = typeof written === "string";
      response.setHeader("content-type", streamed ? "text/event-stream" : "application/json");
      response.end(streamed ? written : JSON.stringify(written));
    });
    this.received.push(request);
    if (request.housekeeping) return request.answer({ text: snapshot });
    this.unanswered.push(request);
    response.on("close", () => {
      request.closed = true;
    });
  }
}

class Request {
  closed = false;

  constructor({ entries, tools }, answer) {
    const said = (list) => list.map(({ text }) => text).join("\n");
    const fresh = entries.slice(entries.findLastIndex(({ role }) => role === "model") + 1);
    this.answer = answer;
    this.tools = JSON.stringify(tools);
    /** All that the model is given. */
    this.all = said(entries);
    /** What it is given since it last spoke. */
    this.news = said(fresh);
    /** What it is given as its user's words. */
    this.fromUser = said(entries.filter(({ role }) => role === "user"));
    this.prompt = this.fromUser.match(/RUN_\d+_/g)?.at(-1);
    /** A client asks for titles and summaries too. */
    this.housekeeping = tools.length === 0 || summary.test(this.news.replaceAll(snapshot, ""));
  }
}

class Chat {
  /** The request that awaits this chat's answer. */
  request;
  #model;
  #client;

  constructor(model, client, prompt) {
    this.#model = model;
    this.#client = client;
    this.prompt = prompt;
  }

  /** Waits for the client's next request, and gives what is new in it. */
  async next() {
    const { unanswered } = this.#model;
    this.request = await until(`a request of ${this.#client.name} for ${this.prompt}`, () =>
      unanswered.find(({ prompt, closed }) => prompt === this.prompt && !closed),
    );
    unanswered.splice(unanswered.indexOf(this.request), 1);
    return this.request.news;
  }

  /** Calls one of the client's tools, and gives what comes back. */
  use(call) {
    this.request.answer(call);
    return this.next();
  }

  /** Calls one of aboard's MCP tools. */
  mcp(name, input = {}) {
    return this.use(this.#client.mcp(name, input));
  }

  shell(command) {
    return this.use(this.#client.shell(command));
  }

  /** Changes "old" to "new" in a file. */
  async edit(path) {
    if (this.#client.read) await this.use(this.#client.read(path));
    return this.use(this.#client.edit(path));
  }

  /** The name of the hand that the latest map gave. */
  get hand() {
    return [...this.request.all.matchAll(/You are @[\w-]+:([\w-]+)/g)].at(-1)?.[1];
  }

  /** Ends the turn. */
  say(text) {
    this.request.answer({ text });
  }
}
