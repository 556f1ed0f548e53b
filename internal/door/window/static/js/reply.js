// What a draft replies to: the tag that reaches its author, and the chip over the text field.

import { call, toApiError } from "./api.js";

/**
 * A stored reply holds no text of the cited message, so deleting that message leaves no copy in a draft.
 * @typedef {{seq: number, tag?: string}} Reply the tag is as it was inserted, with its trailing space
 */

/**
 * Takes out the tag that a reply put in.
 * @param {string} text
 * @param {Reply} [reply]
 */
export function untagged(text, reply) {
  const tag = reply?.tag?.trim();
  if (!tag) return text;
  // A tag has no regular expression metacharacters, so it needs no escaping.
  return text.replace(new RegExp(`(?<!\\S)${tag}(?:\\s|$)`), "");
}

/**
 * A citation addresses nobody, so a reply opens with a tag for the hand that wrote the message.
 * @param {string} text
 * @param {string} aim
 * @returns {string} what to put before the text
 */
export function tagFor(text, aim) {
  if (!aim || text.startsWith(`${aim} `)) return "";
  return /^\s*(?:```|~~~|[#>|*-] )/.test(text) ? `${aim}\n` : `${aim} `;
}

/**
 * Fetches the chip's text from the current state of the message.
 * @param {Reply} reply
 * @returns {Promise<string | null>} null if there is no such message any more
 */
export async function chipFor({ seq }) {
  try {
    const { message } = await call(`GET /v1/messages/${seq}`);
    return `${message.from}: ${message.body?.slice(0, 200) ?? "deleted message"}`;
  } catch (error) {
    return toApiError(error).status === 404 ? null : "an earlier message";
  }
}
