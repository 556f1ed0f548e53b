// What the browser keeps for a person: drafts and posts not yet sent.

import { self } from "./api.js";

const root = "aboard:actor:";
const prefix = `${root}${self.actor}:`;
const signedOut = "aboard:signed-out";

/** @param {Storage} storage */
function store(storage) {
  /** @param {string} name */
  const load = (name) => JSON.parse(storage.getItem(prefix + name) ?? "null");
  return {
    load,
    /**
     * @param {string} name
     * @param {object | null} value null removes it
     */
    save(name, value) {
      if (value) storage.setItem(prefix + name, JSON.stringify(value));
      else storage.removeItem(prefix + name);
    },
    /** @param {string} start */
    names: (start) =>
      Object.keys(storage)
        .filter((key) => key.startsWith(prefix + start))
        .map((key) => key.slice(prefix.length)),
  };
}

/** Shared by all tabs, and persistent. */
export const shared = store(localStorage);
/** Private to this tab. It survives a reload. */
export const thisTab = store(sessionStorage);

/**
 * Whether a draft was written before someone last signed out in this browser, and so may not be kept.
 * @param {{at: number}} draft
 */
export const predatesSignOut = ({ at }) => at <= Number(localStorage.getItem(signedOut));

/** @param {Storage} storage */
const everyonesKeys = (storage) => Object.keys(storage).filter((key) => key.startsWith(root));

/** Removes the drafts and unsent posts of every person who has used this browser. */
export function forgetAll() {
  localStorage.setItem(signedOut, String(Date.now()));
  for (const storage of [localStorage, sessionStorage]) {
    for (const key of everyonesKeys(storage)) storage.removeItem(key);
  }
}

/** Removes what this tab kept before someone signed out in another, which cannot reach this tab's storage. */
export function forgetSignedOut() {
  for (const key of everyonesKeys(sessionStorage)) {
    if (predatesSignOut(JSON.parse(sessionStorage.getItem(key) ?? "{}"))) sessionStorage.removeItem(key);
  }
}
