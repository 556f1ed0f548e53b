// Uploads the files of drafts. An upload goes on when its view is left, and writes its result into its draft.

import { ApiError, request, toApiError } from "./api.js";
import { randomKey } from "./dom.js";
import { draftKeys, draftOf, writeDraft } from "./drafts.js";

/**
 * @typedef {object} Attachment a file, as a draft or an unsent post holds it
 * @property {string} key
 * @property {string} name
 * @property {string} [id] the board's, once it has the file
 * @property {import("./api.js").Problem} [problem] why the board does not have it
 */

/** @type {Map<string, {file: File, stop: AbortController}>} The files that this page has yet to upload. */
const held = new Map();

/**
 * Whether this page still has the bytes. A reload loses them.
 * @param {Attachment} attachment
 */
export const isHeld = ({ key }) => held.has(key);

/** @param {Attachment} attachment */
export const isUploading = (attachment) => isHeld(attachment) && !attachment.problem;

/**
 * Replaces an attachment in whichever draft has it now.
 * @param {Attachment} attachment
 */
function update(attachment) {
  for (const key of draftKeys()) {
    /** @type {import("./composer.js").Typed | undefined} */
    const draft = draftOf(key)?.value;
    if (!draft?.files?.some((other) => other.key === attachment.key)) continue;
    const files = draft.files.map((other) => (other.key === attachment.key ? attachment : other));
    writeDraft(key, { ...draft, files });
    document.dispatchEvent(new CustomEvent("draft", { detail: key }));
  }
}

/**
 * @param {File} file
 * @param {boolean} allowSecret
 * @param {AbortSignal} signal
 * @returns {Promise<{id: string, name: string}>}
 */
async function put(file, allowSecret, signal) {
  const body = await file.arrayBuffer().catch(() => {
    throw new ApiError(400, { code: "unreadable", detail: "It cannot be read. It may be a folder." });
  });
  const query = new URLSearchParams({ name: file.name, allowSecret: String(allowSecret) });
  const headers = { "Content-Type": "application/octet-stream" };
  const response = await request(`/v1/files?${query}`, { method: "POST", headers, body, signal });
  const answer = await response.json();
  if (!response.ok) throw new ApiError(response.status, answer);
  return answer.file;
}

/**
 * Uploads a file that this page holds, for the first time or again.
 * @param {Attachment} attachment
 * @param {boolean} [allowSecret]
 */
export async function upload({ key, name }, allowSecret = false) {
  const source = held.get(key);
  if (!source) return;
  update({ key, name });
  try {
    const file = await put(source.file, allowSecret, source.stop.signal);
    held.delete(key);
    update({ key, name: file.name, id: file.id });
  } catch (error) {
    update({ key, name, problem: toApiError(error).problem });
  }
}

/**
 * Starts to upload a file.
 * @param {File} file
 * @param {number} maxBytes
 * @returns {Attachment} for the caller to put in a draft
 */
export function attach(file, maxBytes) {
  const attachment = { key: randomKey(), name: file.name };
  if (file.size > maxBytes) {
    const detail = `A file is at most ${maxBytes >> 20} MiB. Compress it, or send the part that matters.`;
    return { ...attachment, problem: { code: "too_large", detail } };
  }
  held.set(attachment.key, { file, stop: new AbortController() });
  upload(attachment);
  return attachment;
}

/** @param {Attachment} attachment */
export function abandon({ key }) {
  held.get(key)?.stop.abort();
  held.delete(key);
}

/**
 * Marks the file for which a post was refused. The refusal names it by its id.
 * @param {Attachment[]} files
 * @param {import("./api.js").Problem} [problem]
 * @returns {Attachment[]}
 */
export function markRefused(files, problem) {
  const gone = { code: "gone", detail: "The board no longer has it for this post. Attach it again." };
  return files.map((file) =>
    file.id && problem?.detail.includes(file.id) ? { key: file.key, name: file.name, problem: gone } : file,
  );
}
