// The quotation that a task starts with when it is made from a message.

import { call } from "./api.js";

/**
 * A draft keeps what it was given, so that a later deletion or redaction can be applied to it.
 * @typedef {{seq: number, text: string}} Quote
 */

/**
 * @param {number} seq
 * @returns {Promise<Quote>} its text is empty if the message was deleted
 */
export async function quoteOf(seq) {
  return { seq, text: (await call(`GET /part/quote/${seq}`)).quote };
}
