// The board's event stream. A browser allows six connections to a host, so one tab, the leader, reads the
// stream and broadcasts to the others. An event is only a hint to fetch what changed; "resync" means that
// anything may have.

import { request, self } from "./api.js";
import { sleep } from "./dom.js";

/**
 * @typedef {{id: string, name: string, readSeq?: number}} ChannelState
 *
 * @typedef {object} StreamEvent
 * @property {string} name an event of the stream, or resync, offline, signed-out, beat or hello
 * @property {string} [id]
 * @property {EventData} [data]
 *
 * @typedef {object} EventData
 * @property {import("./api.js").Message} [message]
 * @property {boolean} [addressed]
 * @property {ChannelState} [channel]
 * @property {import("./api.js").Actor} [actor]
 */

/** The server pings every 15 seconds; a stream silent for longer than this is dead. */
const idleTimeout = 40_000;

/** @type {Set<(event: StreamEvent, first: boolean) => void>} */
const listeners = new Set();
const name = `aboard:stream:${self.actor}`;
const tabs = new BroadcastChannel(name);

let lastId = "";
let lastEventAt = Date.now();
let online = false;
let retractedAt = 0;
/** @type {AbortController | undefined} The connection. Only the leader has one. */
let connection;
/** @type {AbortController | undefined} Aborting it ends this tab's leadership, or its request for the lock. */
let leadership;

/**
 * @param {(event: StreamEvent, first: boolean) => void} listener first is true in the one tab that read the event
 * @param {AbortSignal} [until]
 */
export function listen(listener, until) {
  listeners.add(listener);
  until?.addEventListener("abort", () => listeners.delete(listener));
}

/**
 * @param {StreamEvent} event
 * @param {boolean} first
 */
function dispatch(event, first) {
  if (event.name === "hello") {
    if (connection) tabs.postMessage({ name: online ? "beat" : "offline" });
    return;
  }
  lastEventAt = Date.now();
  lastId = event.id ?? lastId;
  if (event.name === "redacted" || event.name === "message.deleted") retractedAt = lastEventAt;
  const wasOnline = online;
  online = event.name !== "offline";
  for (const listener of listeners) {
    if (online && !wasOnline) listener({ name: "resync" }, false);
    if (event.name !== "beat") listener(event, first);
  }
}

/** Whether text was deleted or redacted so recently that a page which has just loaded may still show it. */
export const justRetracted = () => Date.now() - retractedAt < 30_000;

/** @param {StreamEvent} event */
function broadcast(event) {
  tabs.postMessage(event);
  dispatch(event, true);
}

/**
 * @param {string} frame
 * @returns {StreamEvent}
 */
function decode(frame) {
  /** @param {string} field */
  const read = (field) =>
    frame
      .split("\n")
      .find((line) => line.startsWith(`${field}:`))
      ?.slice(field.length + 1)
      .trim();
  return { name: read("event") ?? "beat", id: read("id"), data: JSON.parse(read("data") ?? "{}") };
}

/**
 * Reads one connection to its end. EventSource is unsuitable: it hides pings and
 * the status, and gives up for good on a proxy's 502.
 * @param {AbortSignal} signal
 */
async function read(signal) {
  // The stream does not count as watching a channel. Each tab reports its own in presence.js.
  const response = await request(`/v1/stream?background=true${lastId && `&after=${lastId}`}`, { signal });
  if (response.status === 401 || response.status === 404) return broadcast({ name: "signed-out" });
  if (!response.ok || !response.body) {
    if (response.status < 500) lastId = "";
    return;
  }
  broadcast({ name: "resync" });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const frames = (rest + chunk.value).split("\n\n");
    rest = frames.pop() ?? "";
    for (const frame of frames) broadcast(decode(frame));
  }
}

/** @param {AbortSignal} until */
async function keepConnected(until) {
  for (let failures = 0; !until.aborted; failures++) {
    const began = Date.now();
    lastEventAt = began;
    const mine = new AbortController();
    connection = mine;
    await read(AbortSignal.any([until, mine.signal])).catch(() => {});
    if (!until.aborted) {
      broadcast({ name: "offline" });
      if (Date.now() - began > 5000) failures = 0;
      await sleep(Math.min(250 * 2 ** failures, 4000) * (0.75 + Math.random() / 2));
    }
    if (connection === mine) connection = undefined;
  }
}

/** @param {boolean} steal takes the lock from a leader that has gone silent, such as a frozen tab on a phone */
function requestLock(steal) {
  leadership?.abort();
  const mine = new AbortController();
  leadership = mine;
  navigator.locks
    .request(name, steal ? { steal } : { signal: mine.signal }, () => keepConnected(mine.signal))
    .catch(() => leadership === mine && requestLock(false));
}

/** Pages on plain HTTP have no Web Locks. There a tab becomes leader when it is shown, and the others disconnect. */
function takeOver() {
  if (document.hidden || (leadership && !leadership.signal.aborted)) return;
  tabs.postMessage({ name: "seized" });
  leadership = new AbortController();
  keepConnected(leadership.signal);
}

function checkIdle() {
  if (Date.now() - lastEventAt < idleTimeout) return;
  lastEventAt = Date.now();
  if (connection) connection.abort();
  else if (!navigator.locks) takeOver();
  else if (!document.hidden) requestLock(true);
}

export function connect() {
  tabs.onmessage = ({ data }) => (data.name === "seized" ? leadership?.abort() : dispatch(data, false));
  if (navigator.locks) {
    requestLock(false);
    tabs.postMessage({ name: "hello" });
  } else {
    takeOver();
    addEventListener("focus", takeOver);
    document.addEventListener("visibilitychange", takeOver);
  }
  setInterval(checkIdle, 5000);
  document.addEventListener("visibilitychange", checkIdle);
  addEventListener("online", () => connection?.abort());
  addEventListener("pageshow", (event) => event.persisted && location.reload());
}
