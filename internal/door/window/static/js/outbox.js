// The queue of posts to send. Each is stored with its idempotency key before it is sent,
// so it survives a lost connection or a closed tab, and is posted only once.

import { call, toApiError } from "./api.js";
import { toast } from "./dialogs.js";
import { randomKey, throttle } from "./dom.js";
import { listen } from "./live.js";
import { parseNeeds } from "./needs.js";
import { describeProblem } from "./problems.js";
import { shared } from "./store.js";

/**
 * @typedef {object} Post
 * @property {string} channel the destination, as the API names it
 * @property {string} label the destination, as it is displayed
 * @property {string} body
 * @property {import("./reply.js").Reply} [reply]
 * @property {import("./uploads.js").Attachment[]} [files]
 * @property {boolean} [task]
 * @property {string} [needs] the tasks that it needs, as they were typed
 * @property {{create?: boolean, allowSecret?: boolean}} [leave] the overrides that the person chose after a refusal
 *
 * @typedef {object} Progress
 * @property {string} key
 * @property {number} at
 * @property {string} [delay] the transient error that is delaying it
 * @property {import("./api.js").Problem} [problem] the error for which it will not be retried
 *
 * @typedef {Post & Progress} Entry
 */

/** The server forgets a key after a day; past this, a retry could post twice. */
const keyLifetime = 23 * 3600_000;

/**
 * Loads a post with its progress. The two are stored separately because every tab tries to send
 * the post, and a tab that saves its result late must not restore a post that another has discarded.
 * @param {string} key
 * @returns {Entry | null}
 */
function load(key) {
  const entry = shared.load(`outbox:${key}`);
  return entry && { ...entry, ...shared.load(`fared:${key}`) };
}

/** @returns {Entry[]} oldest first */
export function entries() {
  const all = shared.names("outbox:").flatMap((name) => load(name.slice("outbox:".length)) ?? []);
  return all.sort((a, b) => a.at - b.at);
}

/**
 * @param {string} name
 * @param {object | null} value
 */
function save(name, value) {
  shared.save(name, value);
  document.dispatchEvent(new Event("outbox"));
}

/** @param {Entry} entry */
export const keep = (entry) => save(`outbox:${entry.key}`, entry);

/** @param {Entry} entry */
export function discard({ key }) {
  shared.save(`outbox:${key}`, null);
  save(`fared:${key}`, null);
}

/**
 * @param {Post} post
 * @returns {string} its key
 */
export function send(post) {
  const key = randomKey();
  keep({ ...post, key, at: Math.max(Date.now(), (entries().at(-1)?.at ?? 0) + 1) });
  flush();
  return key;
}

/**
 * @param {Entry} entry
 * @param {Partial<Progress>} progress
 */
const saveProgress = ({ key }, progress) => load(key) && save(`fared:${key}`, progress);

/** @param {Entry} entry */
async function deliver(entry) {
  const { channel, body, reply, task, needs, leave, key } = entry;
  const files = entry.files?.map(({ id }) => id);
  /** @type {{warnings?: {code: string, detail: string}[]}} */
  const { warnings } = await call(
    `POST /v1/channels/${encodeURIComponent(channel)}/messages`,
    { body, files, replyTo: reply?.seq, task, needs: needs ? parseNeeds(needs) : undefined, ...leave },
    key,
  );
  discard(entry);
  if (warnings) toast(warnings.map((warning) => describeProblem(warning)).join(" "));
}

/** Sends in order, and stops at the first transient error. */
export const flush = throttle(0, async () => {
  for (const { key } of entries()) {
    const entry = load(key);
    if (!entry || entry.problem) continue;
    if (Date.now() - entry.at > keyLifetime) {
      const detail = "The board never said whether it arrived. Check the channel before sending it again.";
      saveProgress(entry, { problem: { code: "expired", detail } });
      continue;
    }
    try {
      await deliver(entry);
    } catch (error) {
      const { transient, status, problem } = toApiError(error);
      if (transient || status === 401) return saveProgress(entry, { delay: describeProblem(problem) });
      saveProgress(entry, { problem });
    }
  }
});

export function startOutbox() {
  listen(({ name }) => name === "resync" && flush());
  addEventListener("storage", () => document.dispatchEvent(new Event("outbox")));
  setInterval(() => document.hidden || flush(), 5000);
}
