// Typed text that has not been sent, kept by place: a channel, or a form.
//
// A tab keeps what was typed in it, so no other tab can lose that. It also shares
// a copy, which a tab with nothing of its own is offered. Each edit gives the copy
// a new id, so sending a draft clears it wherever that very text is showing.
//
// A "draft" event on the document says that a place's draft has changed from outside.

import { randomKey } from "./dom.js";
import { shared, signedOutAt, thisTab } from "./store.js";

/**
 * @typedef {object} Held
 * @property {string} id the name of the shared copy
 * @property {any} value
 * @property {number} at
 * @property {boolean} typed false if it is another tab's, and only offered here
 * @property {string} [origin] the id of the offered draft that it grew from
 * @property {boolean} [secret] it is not shared
 */

const start = "draft:";
/** How many sent drafts are remembered, for the tabs that are asleep. */
const mostSpent = 200;

/** @param {string} name */
const placeOf = (name) => name.slice(start.length).split("|")[0] ?? "";

/** @type {Map<string, Held>} */
const held = new Map(thisTab.names(start).map((name) => [placeOf(name), thisTab.load(name)]));

/** @returns {string[]} */
const spent = () => shared.load("spent") ?? [];

/** @param {string} place */
const announce = (place) => document.dispatchEvent(new CustomEvent("draft", { detail: place }));

/**
 * @param {string} id
 * @returns {Held}
 */
function copyOf(id) {
  const { at = 0, ...value } = shared.load(id) ?? {};
  return { id, value, at, typed: false };
}

/** @param {string} place */
const newestCopy = (place) =>
  shared
    .names(start)
    .filter((id) => placeOf(id) === place && !spent().includes(id))
    .map(copyOf)
    .sort((a, b) => a.at - b.at)
    .at(-1);

/**
 * @param {string} place
 * @param {Held} [draft] none forgets it
 */
function hold(place, draft) {
  if (draft) held.set(place, draft);
  else held.delete(place);
  try {
    thisTab.save(start + place, draft?.typed ? draft : null);
    if (draft?.typed && !draft.secret) shared.save(draft.id, { ...draft.value, at: draft.at });
  } catch {
    // Storage is full. The draft still lasts as long as the page.
  }
}

/**
 * The draft that this tab has for a place.
 * @param {string} place
 */
export const draftOf = (place) => held.get(place);

/**
 * Gives this tab's draft, or else takes up the newest that another tab has left.
 * @param {string} place
 */
export function openDraft(place) {
  if (!held.has(place)) hold(place, newestCopy(place));
  return held.get(place);
}

/**
 * @param {string} place
 * @param {object | null} value null if there is nothing left to keep
 * @param {boolean} [secret]
 */
export function writeDraft(place, value, secret) {
  const before = held.get(place);
  if (JSON.stringify(value) === JSON.stringify(before?.value ?? null)) return;
  const origin = before?.typed ? before.origin : before?.id;
  const id = `${start}${place}|${randomKey()}`;
  hold(place, value ? { id, value, at: Date.now(), typed: true, origin, secret } : undefined);
  if (before) shared.save(before.id, null);
}

/**
 * Ends a draft in every tab, because it has been sent or thrown away.
 * @param {string} place
 * @param {(origin: any) => boolean} [covers] whether it still held all of the draft that it grew from
 */
export function spendDraft(place, covers) {
  const draft = held.get(place);
  if (!draft) return;
  const origin = draft.origin && shared.load(draft.origin);
  const ids = draft.origin && origin && covers?.(origin) ? [draft.id, draft.origin] : [draft.id];
  shared.save("spent", [...spent(), ...ids].slice(-mostSpent));
  for (const id of ids) shared.save(id, null);
  hold(place);
}

/** Every place that has a draft, in any tab. */
export const draftPlaces = () => [...new Set([...held.keys(), ...shared.names(start).map(placeOf)])];

/**
 * Changes every copy of a place's drafts where it is.
 * @param {string} place
 * @param {(value: any) => object} change
 */
export function amendDrafts(place, change) {
  /** @param {Held} draft */
  const changes = ({ value }) => JSON.stringify(change(value)) !== JSON.stringify(value);
  const copies = shared.names(start).filter((id) => placeOf(id) === place);
  for (const { id, value, at } of copies.map(copyOf).filter(changes)) shared.save(id, { ...change(value), at });
  const draft = held.get(place);
  if (!draft || !changes(draft)) return;
  hold(place, { ...draft, value: change(draft.value) });
  announce(place);
}

/** Takes in what other tabs have done. */
function settle() {
  const gone = spent();
  for (const [place, draft] of [...held]) {
    const ended = gone.includes(draft.id) || (draft.typed && draft.at <= signedOutAt());
    if (!ended && (draft.secret || shared.load(draft.id))) continue;
    // Another tab has edited the copy. What was typed here stands, and what was only offered follows.
    hold(place, ended ? undefined : draft.typed ? draft : newestCopy(place));
    if (held.get(place) !== draft) announce(place);
  }
}

settle();
addEventListener("storage", settle);
