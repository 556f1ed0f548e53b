// Stores unsent text under a key that names a channel or a form.
//
// Each tab keeps its own drafts in sessionStorage, so no other tab can lose them. It also writes a shared
// copy to localStorage, which a tab without a draft of its own starts from. Each edit gives the copy a new
// id, so sending a draft clears it only in the tabs that show that exact version.
//
// A "draft" event on the document means that a draft was changed by something other than typing.

import { randomKey } from "./dom.js";
import { forgetSignedOut, predatesSignOut, shared, thisTab } from "./store.js";

/**
 * @typedef {object} Draft
 * @property {string} id the storage name of the shared copy
 * @property {any} value
 * @property {number} at
 * @property {boolean} typed false if it is another tab's copy that has not been edited here
 * @property {string} [origin] the id of the other tab's copy that it started from
 * @property {boolean} [secret] true if it has no shared copy
 */

const prefix = "draft:";
/** How many ids of ended drafts are kept, so that a suspended tab can clear its copies later. */
const maxEnded = 200;

/** @param {string} name */
const keyOf = (name) => name.slice(prefix.length).split("|")[0] ?? "";

/** @type {Map<string, Draft>} */
const drafts = new Map(thisTab.names(prefix).map((name) => [keyOf(name), thisTab.load(name)]));

/** @returns {string[]} */
const endedIds = () => shared.load("spent") ?? [];

/** @param {string} key */
const announce = (key) => document.dispatchEvent(new CustomEvent("draft", { detail: key }));

/**
 * @param {string} id
 * @returns {Draft}
 */
function copyOf(id) {
  const { at = 0, ...value } = shared.load(id) ?? {};
  return { id, value, at, typed: false };
}

/** @param {string} key */
const newestCopy = (key) =>
  shared
    .names(prefix)
    .filter((id) => keyOf(id) === key && !endedIds().includes(id))
    .map(copyOf)
    .sort((a, b) => a.at - b.at)
    .at(-1);

/**
 * @param {string} key
 * @param {Draft} [draft] omit it to remove the draft
 */
function setDraft(key, draft) {
  if (draft) drafts.set(key, draft);
  else drafts.delete(key);
  try {
    thisTab.save(prefix + key, draft?.typed ? draft : null);
    if (draft?.typed && !draft.secret) shared.save(draft.id, { ...draft.value, at: draft.at });
  } catch {
    // Storage is full. The draft still lasts as long as the page.
  }
}

/**
 * This tab's draft for a key.
 * @param {string} key
 */
export const draftOf = (key) => drafts.get(key);

/**
 * Returns this tab's draft, or else adopts the newest shared copy.
 * @param {string} key
 */
export function openDraft(key) {
  if (!drafts.has(key)) setDraft(key, newestCopy(key));
  return drafts.get(key);
}

/**
 * @param {string} key
 * @param {object | null} value null if there is nothing left to keep
 * @param {boolean} [secret]
 */
export function writeDraft(key, value, secret) {
  const before = drafts.get(key);
  if (JSON.stringify(value) === JSON.stringify(before?.value ?? null)) return;
  const origin = before?.typed ? before.origin : before?.id;
  const id = `${prefix}${key}|${randomKey()}`;
  setDraft(key, value ? { id, value, at: Date.now(), typed: true, origin, secret } : undefined);
  if (before) shared.save(before.id, null);
}

/**
 * Ends a draft in every tab, because it has been sent or thrown away.
 * @param {string} key
 * @param {(origin: any) => boolean} [covers] whether it contains all of its origin, which then ends too
 */
export function endDraft(key, covers) {
  const draft = drafts.get(key);
  if (!draft) return;
  const origin = draft.origin && shared.load(draft.origin);
  const ids = draft.origin && origin && covers?.(origin) ? [draft.id, draft.origin] : [draft.id];
  shared.save("spent", [...endedIds(), ...ids].slice(-maxEnded));
  for (const id of ids) shared.save(id, null);
  setDraft(key);
}

/** Every key that has a draft, in any tab. */
export const draftKeys = () => [...new Set([...drafts.keys(), ...shared.names(prefix).map(keyOf)])];

/** The value of every draft, in any tab. */
export const draftValues = () => [...drafts.values(), ...shared.names(prefix).map(copyOf)].map(({ value }) => value);

/**
 * Applies a change to every copy of a key's drafts, keeping their ids.
 * @param {string} key
 * @param {(value: any) => object} change
 */
export function amendDrafts(key, change) {
  /** @param {Draft} draft */
  const changes = ({ value }) => JSON.stringify(change(value)) !== JSON.stringify(value);
  const copies = shared.names(prefix).filter((id) => keyOf(id) === key);
  for (const { id, value, at } of copies.map(copyOf).filter(changes)) shared.save(id, { ...change(value), at });
  const draft = drafts.get(key);
  if (!draft || !changes(draft)) return;
  setDraft(key, { ...draft, value: change(draft.value) });
  announce(key);
}

/** Applies the changes that other tabs have made to the shared copies. */
function syncFromStorage() {
  forgetSignedOut();
  const gone = endedIds();
  for (const [key, draft] of [...drafts]) {
    const ended = gone.includes(draft.id) || (draft.typed && predatesSignOut(draft));
    if (!ended && (draft.secret || shared.load(draft.id))) continue;
    // Another tab has edited the copy. Keep a draft that was typed here, and update one that was only adopted.
    setDraft(key, ended ? undefined : draft.typed ? draft : newestCopy(key));
    if (drafts.get(key) !== draft) announce(key);
  }
}

syncFromStorage();
addEventListener("storage", syncFromStorage);
