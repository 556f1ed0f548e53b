// The buttons that close, reopen and release a task.

import { call, toApiError } from "./api.js";
import { confirmed, toast } from "./dialogs.js";
import { closestTarget, randomKey } from "./dom.js";
import { listen } from "./live.js";
import { describeProblem } from "./problems.js";
import { refresh } from "./view.js";

/** @type {Set<number>} The tasks that a call is changing. */
const busy = new Set();
/** @type {Map<number, string>} The idempotency key of each reply that may or may not have arrived. */
const keys = new Map();

/**
 * Reads the task first, since the button may be older than its last change.
 * @param {number} seq
 * @returns {Promise<import("./api.js").Message>}
 */
const current = async (seq) => (await call(`GET /v1/messages/${seq}`)).message;

/**
 * @param {number} seq
 * @param {boolean} done
 * @returns {Promise<string>} what happened
 */
async function setDone(seq, done) {
  const { task, channelId } = await current(seq);
  if (!task) return `Task ${seq} was deleted.`;
  const already = done === (task.state === "done");
  if (!already) {
    const key = keys.get(seq) ?? randomKey();
    keys.set(seq, key);
    const body = done ? "Closed." : "Reopened.";
    await call(`POST /v1/channels/${channelId}/messages`, { body, replyTo: seq, done }, key);
  }
  keys.delete(seq);
  if (already) return `Task ${seq} is ${task.state} already.`;
  return `Task ${seq} is ${done ? "closed" : "reopened"}.`;
}

/**
 * @param {number} seq
 * @param {string} taker
 * @returns {Promise<string>} what happened
 */
async function release(seq, taker) {
  if (!(await confirmed(`Release task ${seq}? ${taker} loses it, and it can be taken again.`, "Release"))) return "";
  const { task } = await current(seq);
  if ([task?.by, task?.hand].filter(Boolean).join(":") !== taker) return `${taker} no longer has task ${seq}.`;
  await call("POST /v1/tasks/release", { seq });
  return `Task ${seq} is released.`;
}

/** @param {HTMLElement} pressed */
async function change(pressed) {
  const { change: how, taker = "" } = pressed.dataset;
  const seq = Number(pressed.parentElement?.dataset.task);
  if (busy.has(seq)) return;
  busy.add(seq);
  try {
    const outcome = await (how === "release" ? release(seq, taker) : setDone(seq, how === "close"));
    if (outcome) toast(outcome);
  } catch (error) {
    toast(describeProblem(toApiError(error).problem));
  }
  busy.delete(seq);
  await refresh("live");
}

export function startTasks() {
  document.addEventListener("click", (event) => {
    const pressed = closestTarget(event, "[data-task] > [data-change]");
    if (pressed && event.detail <= 1) change(pressed);
  });
  // Once a task has changed, the next press is a new reply and not a retry.
  listen(({ name, data }) => name === "task.updated" && keys.delete(data?.message?.seq ?? 0));
}
