// Written by `aboard setup`, which updates it. Delete this line to keep your own edits.
//
// OpenCode has plugins where other clients have hooks. This one passes each event to `aboard hook opencode`.
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";

const program = "aboard";
const wakes = true;

/**
 * @typedef {{ sessionID: string, callID: string, tool?: string }} Call
 * @typedef {{ text?: string, allow?: boolean, answers?: string[] }} Reply
 * @typedef {{ agent?: string, model?: object }} Mode
 * @typedef {object} Properties
 * @property {string} [sessionID]
 * @property {string} [requestID]
 * @property {{ id: string, parentID?: string }} [info]
 * @property {{ type: string }} [status]
 * @typedef {object} Asked A permission prompt, or some questions.
 * @property {string} id
 * @property {string} sessionID
 * @property {string} [permission]
 * @property {string[]} [patterns]
 * @property {object} [metadata]
 * @property {{ callID: string }} [tool]
 * @property {object[]} [questions]
 * @typedef {{ mode: Mode, busy: boolean, cutShort: boolean }} Chat
 * @typedef {object} Client
 * @property {{ create(call: object): Promise<{ data: { id: string } }>, promptAsync(call: object): unknown }} session
 * @property {{ publish(call: object): unknown }} tui
 * @property {{ post(call: object): unknown }} _client
 * @param {{ directory: string, client: Client }} opencode
 */
export const Aboard = async ({ directory, client }) => {
  /** @type {Map<string, string>} A subagent's session to the chat that it works for. */
  const owners = new Map();
  /** @type {Map<string, Chat>} The chats that have had a message, and have not been left since. */
  const chats = new Map();
  /** The chat that had the last message. */
  let latest = "";
  /** The chat on screen, which is empty if there is no terminal. The start screen counts as a chat. */
  let shown = "";
  /** Stops the waiter of the chat on screen. */
  let leaving = new AbortController();
  /** @type {Map<string, { sessionID: string, tool?: string, args: object }>} The tool calls that are under way. */
  const calls = new Map();
  /** @type {Map<string, { sessionID: string, hook: AbortController }>} The prompts that are open. */
  const prompts = new Map();

  /**
   * Runs a hook, and gives its reply. A hook that fails says nothing.
   * @param {string} event
   * @param {string} session
   * @param {object} [more]
   * @param {AbortSignal} [signal]
   * @returns {Promise<Reply>}
   */
  const run = (event, session, more, signal) =>
    new Promise((resolve) => {
      const child = execFile(program, ["hook", "opencode", event], { cwd: directory, signal }, (error, stdout) => {
        resolve(error || !stdout ? {} : JSON.parse(stdout));
      });
      const owner = owners.get(session);
      const input = { session_id: owner ?? session, agent_id: owner && session, cwd: directory, ...more };
      child.stdin?.on("error", () => resolve({})).end(JSON.stringify(input));
    });

  /**
   * Runs a hook, and gives what it has to tell the model.
   * @param {Parameters<typeof run>} args
   */
  const hook = async (...args) => (await run(...args)).text ?? "";

  /**
   * The tool call that a prompt is about.
   * @param {Asked} asked
   */
  const subject = ({ permission, patterns, metadata, tool, questions }) => {
    if (questions) return { tool_name: "question", tool_input: { questions } };
    const call = calls.get(tool?.callID ?? "");
    if (call && (permission === call.tool || permission === "edit")) {
      return { tool_name: call.tool, tool_input: call.args };
    }
    return { tool_name: permission, tool_input: { patterns, ...metadata, tool: call?.tool, input: call?.args } };
  };

  /**
   * Runs a hook for as long as a prompt is open, and passes on an answer from the board.
   * @param {Asked} asked
   */
  const relay = async (asked) => {
    const { id, sessionID } = asked;
    const waiting = new AbortController();
    prompts.set(id, { sessionID, hook: waiting });
    const { allow, text, answers } = await run("permission", sessionID, subject(asked), waiting.signal);
    prompts.delete(id);
    if (allow === undefined) return;
    const permission = allow ? { reply: "once" } : { reply: "reject", message: text };
    // The client that plugins are given has no call for a question, nor for a refusal with a reason.
    await client._client.post({
      url: `/${asked.questions ? "question" : "permission"}/${id}/reply`,
      headers: { "Content-Type": "application/json" },
      body: asked.questions ? { answers: answers?.map((answer) => [answer]) } : permission,
    });
  };

  /** @param {string} id A session whose turn has ended, and with it its calls and its prompts. */
  const forgetTurn = (id) => {
    for (const [key, call] of calls) if (call.sessionID === id) calls.delete(key);
    for (const open of prompts.values()) if (open.sessionID === id) open.hook.abort();
  };

  /** @param {string} id */
  const isStart = (id) => id.startsWith("start-");

  /** @param {string} id */
  const inSight = (id) => !shown || shown === id;

  /**
   * Starts a turn, with the agent and the model that the chat last had.
   * @param {string} id
   * @param {string} text
   */
  const prompt = async (id, text) => {
    const sessionID = isStart(id) ? (await client.session.create({ body: {} })).data.id : id;
    if (sessionID !== id) await client.tui.publish({ body: { type: "tui.session.select", properties: { sessionID } } });
    const body = { ...chats.get(id)?.mode, parts: [{ type: "text", text }] };
    await client.session.promptAsync({ path: { id: sessionID }, body });
  };

  /** @param {string} id */
  const wait = async (id) => {
    const text = wakes && inSight(id) && (await hook("wake", id, {}, leaving.signal));
    if (text) await prompt(id, text);
  };

  /** In a terminal, a chat is left once it is idle and its user has written in another. */
  const endLeftChats = async () => {
    for (const [id, { busy }] of chats) {
      if (!shown || id === latest || busy) continue;
      chats.delete(id);
      await hook("session-end", id);
    }
  };

  /** @param {string} id */
  const idle = async (id) => {
    const text = await hook(chats.get(id)?.cutShort || !inSight(id) ? "interrupt" : "stop", id);
    if (text) return prompt(id, text);
    await endLeftChats();
    await wait(id);
  };

  /** @param {string} chat */
  const show = async (chat) => {
    const id = owners.get(chat) ?? chat;
    const former = shown;
    if (id ? id === former : isStart(former)) return;
    shown = id || `start-${randomUUID()}`;
    leaving.abort();
    leaving = new AbortController();
    if (former && !chats.has(former)) hook("session-end", former);
    if (!chats.get(shown)?.busy) await wait(shown);
  };

  const screen = new BroadcastChannel("aboard");
  screen.onmessage = ({ data }) => data.directory === directory && show(data.chat).catch(() => undefined);
  screen.unref();

  return {
    /** @param {{ event: { type: string, properties: Properties & Asked } }} input */
    event: async ({ event: { type, properties } }) => {
      const { sessionID = "", requestID = "", info, status } = properties;
      if (/^(permission|question)\.asked$/.test(type)) relay(properties).catch(() => undefined);
      if (/^(permission|question)\.(replied|rejected)$/.test(type)) prompts.get(requestID)?.hook.abort();
      if (type === "session.idle") forgetTurn(sessionID);
      if (type === "session.created" && info?.parentID) owners.set(info.id, owners.get(info.parentID) ?? info.parentID);
      if (type === "session.compacted" && !owners.has(sessionID)) await hook("compact", sessionID);
      const chat = chats.get(sessionID);
      if (!chat) return;
      if (status?.type === "busy") Object.assign(chat, { busy: true, cutShort: false });
      if (type === "session.error") chat.cutShort = true;
      if (type === "session.idle" && chat.busy) {
        chat.busy = false;
        // The wait may last for hours, and OpenCode's other events must not queue behind it.
        idle(sessionID).catch(() => undefined);
      }
    },

    /**
     * @param {Call} input
     * @param {{ message: { id: string } & Mode, parts: object[] }} output
     */
    "chat.message": async ({ sessionID }, { message, parts }) => {
      if (owners.has(sessionID)) return;
      const first = !chats.has(sessionID);
      chats.set(sessionID, { mode: { agent: message.agent, model: message.model }, busy: true, cutShort: false });
      latest = sessionID;
      await endLeftChats();
      const map = first ? await hook("session-start", sessionID) : "";
      const text = `${map}\n${await hook("prompt", sessionID)}`.trim();
      const id = `prt_aboard_${message.id}`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    /**
     * @param {Call} input
     * @param {{ args: object }} output
     */
    "tool.execute.before": async ({ sessionID, callID, tool }, { args }) => {
      calls.set(callID, { sessionID, tool, args });
      const text = await hook("before-edit", sessionID, { tool_name: tool, tool_input: args });
      if (text) throw new Error(text);
    },

    /**
     * @param {Call} input
     * @param {{ output?: string }} result
     */
    "tool.execute.after": async ({ sessionID, callID, tool }, result) => {
      const args = calls.get(callID)?.args;
      calls.delete(callID);
      // The result of an MCP tool has another shape, and a nudge put there would be lost.
      if (typeof result?.output !== "string") return;
      const text = await hook("after-tool", sessionID, { tool_name: tool, tool_input: args });
      if (text) result.output += `\n\n${text}`;
    },
  };
};
