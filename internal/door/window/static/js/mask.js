// Removes from drafts and unsent posts the text that has been redacted or forgotten on the board.

import { call, self } from "./api.js";
import { throttle } from "./dom.js";
import { amendDrafts, draftKeys, draftValues } from "./drafts.js";
import { listen } from "./live.js";
import { entries, keep } from "./outbox.js";
import { quoteOf } from "./quote.js";

const mask = "[redacted]";
/** The shortest text that can be redacted. */
const minLength = 8;

const tabs = new BroadcastChannel(`aboard:redacted:${self.actor}`);

/**
 * @template T
 * @param {T} value
 * @param {string[]} texts
 * @returns {T}
 */
function masked(value, texts) {
  return JSON.parse(JSON.stringify(value), (_, part) =>
    typeof part === "string" ? texts.reduce((left, text) => left.replaceAll(text, mask), part) : part,
  );
}

/** @param {string} text */
function maskHere(text) {
  for (const key of draftKeys()) amendDrafts(key, (value) => masked(value, [text]));
  for (const entry of entries()) {
    const { body, files } = entry;
    if (body.includes(text) || files?.some(({ name }) => name.includes(text))) {
      keep({ ...entry, ...masked({ body, files }, [text]) });
    }
  }
}

/**
 * Masks a text that this person has just redacted, in every tab.
 * @param {string} text
 */
export function maskEverywhere(text) {
  maskHere(text);
  tabs.postMessage(text);
}

/**
 * The pieces of a text that a later copy has masked, or none if the two differ in any other way.
 * @param {string} before
 * @param {string} after
 */
function maskedPieces(before, after) {
  const [first = "", ...rest] = after.split(mask);
  if (!before.startsWith(first) || !before.endsWith(rest.at(-1) ?? "")) return [];
  const pieces = [];
  let at = first.length;
  for (const [i, part] of rest.entries()) {
    const end = i === rest.length - 1 ? before.length - part.length : before.indexOf(part, at + minLength);
    if (end < at + minLength) return [];
    pieces.push(before.slice(at, end));
    at = end + part.length;
  }
  return pieces;
}

/**
 * Masks redacted text in an edit. The server never reveals that text, so it is inferred from the edit's base.
 * @param {import("./formdrafts.js").Edit} edit
 * @param {string} now the board's text
 */
function applyRedactions(edit, now) {
  const lines = now.split("\n").filter((line) => line.includes(mask) && line.trim() !== mask);
  const inLines = lines.flatMap((line) => edit.base.split("\n").flatMap((old) => maskedPieces(old, line)));
  return masked(edit, [...maskedPieces(edit.base, now), ...inLines]);
}

/**
 * Drops the lines that came from a forgotten memory or a deleted message, and keeps those that the person wrote.
 * @param {import("./formdrafts.js").Edit} edit
 */
function ownLines({ text, base }) {
  const theirs = new Set(base.split("\n").filter(Boolean));
  const own = text.split("\n").filter((line) => !theirs.has(line));
  return { text: own.join("\n").trim(), base: "" };
}

/** Checks each edit against the server's text. Its key is a PATCH route, and a GET of that path gives the text. */
const checkEdits = throttle(500, async () => {
  for (const key of draftKeys().filter((name) => name.startsWith("PATCH /v1/") && name !== "PATCH /v1/me")) {
    const answer = await call(key.replace("PATCH", "GET")).catch(() => ({}));
    const now = answer.memory ?? answer.channel;
    if (!now) continue;
    amendDrafts(key, (/** @type {import("./formdrafts.js").FormDraft} */ draft) => {
      const edits = Object.entries(draft.edits).map(([name, edit]) => [
        name,
        now.forgottenAt && edit.base ? ownLines(edit) : applyRedactions(edit, now[name] ?? ""),
      ]);
      return { ...draft, edits: Object.fromEntries(edits) };
    });
  }
});

/** Checks each draft that quotes a message against that message. */
const checkQuotes = throttle(500, async () => {
  for (const seq of new Set(draftValues().flatMap((draft) => draft.quote?.seq ?? []))) {
    const now = await quoteOf(seq).catch(() => null);
    if (!now) continue;
    /** @param {import("./composer.js").Typed} draft */
    const update = (draft) => {
      if (!draft.quote || draft.quote.seq !== seq || draft.quote.text === now.text) return draft;
      const edit = { text: draft.body, base: draft.quote.text };
      if (!now.text) return { ...draft, body: ownLines(edit).text, quote: undefined };
      return { ...draft, body: applyRedactions(edit, now.text).text, quote: now };
    };
    for (const key of draftKeys()) amendDrafts(key, update);
  }
});

export function startMasking() {
  tabs.onmessage = ({ data }) => maskHere(data);
  listen(({ name }) => ["changed", "channel.updated", "resync"].includes(name) && checkEdits());
  listen(({ name }) => ["redacted", "message.deleted", "resync"].includes(name) && checkQuotes());
}
