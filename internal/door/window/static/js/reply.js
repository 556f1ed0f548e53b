// What a draft replies to: the tag that reaches its author, and the chip over the text field.

import { call, toApiError } from "./api.js";

/**
 * A stored reply holds none of the other's words, so that a deletion has nothing to chase.
 * @typedef {{seq: number, tag?: string}} Reply the tag is as Reply put it in, with the space after it
 */

/**
 * Takes out the tag that a reply put in.
 * @param {string} text
 * @param {Reply} [reply]
 */
export function untagged(text, reply) {
  const tag = reply?.tag?.trim();
  if (!tag) return text;
  // A tag has nothing in it that a pattern would read.
  return text.replace(new RegExp(`(?<!\\S)${tag}(?:\\s|$)`), "");
}

/**
 * A citation addresses nobody, so a reply opens with a tag for the hand that spoke.
 * @param {string} text
 * @param {string} aim
 * @returns {string} what to put before the text
 */
export function tagFor(text, aim) {
  if (!aim || text.startsWith(`${aim} `)) return "";
  return /^\s*(?:```|~~~|[#>|*-] )/.test(text) ? `${aim}\n` : `${aim} `;
}

/**
 * The chip's words as the message stands now.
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
