// Calls to the server. The window writes through the same /v1 routes as any client.

/**
 * @typedef {object} Message
 * @property {number} seq
 * @property {string} channel
 * @property {string} channelId
 * @property {string} from
 * @property {string | null} body
 * @property {Record<string, unknown> | null} metadata
 * @property {boolean} [flagged]
 * @property {boolean} human
 * @property {number} [answers]
 * @property {{state: string, by?: string, hand?: string}} [task]
 *
 * @typedef {{name: string, live: boolean, onCall?: boolean, activity?: string, status?: {text: string}}} Hand
 * @typedef {{handle: string, kind: string, owner?: string, live: boolean, onCall?: boolean, lead?: boolean, hands: Hand[]}} Actor
 * @typedef {{name: string, topic?: string}} Channel
 * @typedef {{actors: Actor[], channels: Channel[]}} Directory
 * @typedef {{code: string, detail: string, field?: string, suggestion?: string, suggestions?: string[]}} Problem
 */

/** Who is signed in, and on which board. */
export const self = {
  board: document.body.dataset.board ?? "",
  actor: document.body.dataset.actor ?? "",
  handle: document.body.dataset.handle ?? "",
};

/** A call that did not succeed. Status is 0 if no answer came. */
export class ApiError extends Error {
  /**
   * @param {number} status
   * @param {Problem} problem
   */
  constructor(status, problem) {
    super(problem.detail);
    this.status = status;
    this.problem = problem;
  }

  /** Whether a retry may succeed. */
  get transient() {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

/**
 * Converts whatever a call threw to an ApiError.
 * @param {unknown} error
 */
export function toApiError(error) {
  if (error instanceof ApiError) return error;
  return new ApiError(0, { code: "unreachable", detail: "The board cannot be reached." });
}

/**
 * Fetches from this tab's board as the signed-in person, with a timeout. No request marks anything as read.
 * @param {string} url
 * @param {RequestInit & {headers?: Record<string, string>}} init
 */
export function request(url, init = {}) {
  const identity = { "X-Aboard-Board": self.board, "X-Aboard-Actor": self.actor, "X-Aboard-Since": "off" };
  const headers = self.board ? { ...identity, ...init.headers } : init.headers;
  return fetch(url, { cache: "no-store", signal: AbortSignal.timeout(30_000), ...init, headers });
}

/**
 * @param {string} route a method and a path, as in "POST /v1/dm"
 * @param {object} [body]
 * @param {string} [key] the idempotency key
 */
export async function call(route, body, key) {
  const [method, path = ""] = route.split(" ");
  /** @type {Record<string, string>} */
  const headers = { "Content-Type": "application/json" };
  if (key) headers["Idempotency-Key"] = key;
  // keepalive lets a request outlive a closing tab, but allows only small bodies.
  const keepalive = ["/part/view", "/v1/seen", "/v1/tasks/seen"].includes(path);
  const response = await request(path, { method, headers, keepalive, body: body && JSON.stringify(body) });
  const answer = await response.json();
  if (!response.ok) throw new ApiError(response.status, answer);
  return answer;
}

/**
 * Parses HTML that the server rendered.
 * @param {Response} response
 */
export async function parse(response) {
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

/** @type {Directory} */
let cached = { actors: [], channels: [] };
let cachedAt = 0;

/**
 * Returns the cached directory. If that is stale it is fetched again, and onUpdate is then called.
 * @param {() => void} onUpdate
 */
export function directory(onUpdate) {
  if (Date.now() - cachedAt > 2000) {
    cachedAt = Date.now();
    call("GET /v1/directory").then(
      (answer) => {
        cached = answer;
        onUpdate();
      },
      () => {},
    );
  }
  return cached;
}
