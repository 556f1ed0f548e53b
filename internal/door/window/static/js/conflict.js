// Detects edit conflicts: stops a save that would overwrite someone else's text, and shows both texts.
//
//   data-edits   on a form that edits something: the name of its last editor
//   data-titled  on a form that creates a page, whose title may be taken

import { call } from "./api.js";
import { all, button, make } from "./dom.js";
import { dropFormDraft, editsOf, saveFormDraft, textFields } from "./formdrafts.js";
import { go, refresh } from "./view.js";

/**
 * @typedef {object} Conflict
 * @property {string} summary
 * @property {{theirs: string, yours: string}[]} texts
 * @property {() => void} allowOverwrite lets the next save overwrite their text
 * @property {string} [path] where it can be read, if not here
 */

/**
 * Compares each edit's base with its field's defaultValue, which a refresh keeps equal to the server's text.
 * @param {HTMLFormElement} form
 * @returns {Conflict | null}
 */
function editConflict(form) {
  const edits = editsOf(form);
  const texts = textFields(form)
    .filter(
      ({ name, value, defaultValue }) => (edits[name]?.base ?? defaultValue) !== defaultValue && value !== defaultValue,
    )
    .map((field) => ({ theirs: field.defaultValue, yours: field.value }));
  if (!texts.length) return null;
  return {
    summary: `${form.dataset.edits} changed this while you were editing.`,
    texts,
    allowOverwrite: () => saveFormDraft(form, true),
  };
}

/**
 * @param {HTMLFormElement} form
 * @returns {Promise<Conflict | null>}
 */
async function titleConflict(form) {
  const data = new FormData(form);
  const [title, yours] = [String(data.get("title")), String(data.get("text"))];
  const { channel, owner } = JSON.parse(String(data.get("place")));
  const place = channel ? `channel=${channel}` : owner ? `shelf=${owner}` : "scope=board";
  const { memories } = await call(`GET /v1/memory?${place}&title=${encodeURIComponent(title)}`);
  const [page] = title.trim() ? memories : [];
  const seen = page && `${page.id} ${page.version}`;
  // A page with the same text is an earlier attempt at this save, whose response was lost.
  const free = !page || overwritable.get(form) === seen || page.text === yours.trim();
  form.querySelector("[data-version]")?.setAttribute("value", JSON.stringify({ ifVersion: page?.version ?? 0 }));
  if (free) return null;
  return {
    summary: `${page.updatedBy ?? page.by} has a page of that title there already.`,
    texts: [{ theirs: page.text, yours }],
    allowOverwrite: () => overwritable.set(form, seen),
    path: `/memory/${page.id}`,
  };
}

/** @type {WeakMap<Element, string>} The page and version that each form may save over. */
const overwritable = new WeakMap();

/**
 * @param {string} caption
 * @param {string} text
 */
const figure = (caption, text) =>
  make("figure", {}, make("figcaption", {}, caption), make("pre", { tabindex: "0" }, text));

/**
 * @param {HTMLFormElement} form
 * @returns {Promise<boolean>} whether there is a conflict
 */
async function show(form) {
  const conflict = "titled" in form.dataset ? await titleConflict(form) : editConflict(form);
  const old = form.querySelector(".rival");
  if (!conflict) old?.remove();
  if (!conflict) return false;
  const note = make(
    "div",
    { class: "problem rival", role: "alert", "data-local": "" },
    make("p", {}, `Not saved. ${conflict.summary}`),
    ...conflict.texts.flatMap(({ theirs, yours }) => [figure("Theirs", theirs), figure("Yours", yours)]),
    make(
      "p",
      { class: "answers" },
      button("Save over it", () => {
        conflict.allowOverwrite();
        form.requestSubmit();
      }),
      button("Keep theirs", () => {
        dropFormDraft(form);
        note.remove();
        if (conflict.path) go(conflict.path);
      }),
    ),
  );
  if (!old) form.appendChild(note).scrollIntoView({ block: "nearest" });
  else if (old.textContent !== note.textContent) old.replaceWith(note);
  return true;
}

/**
 * Checks a form against the board as it is now.
 * @param {HTMLFormElement} form
 * @returns {Promise<boolean>} whether its save must wait for the person's choice
 */
export async function stoppedByConflict(form) {
  if (!form.matches("[data-edits], [data-titled]")) return false;
  if (form.matches("[data-edits]") && !(await refresh("all"))) throw new Error("The board cannot be reached.");
  return show(form);
}

export function startConflicts() {
  // Either text may have been changed again, or redacted.
  for (const name of ["view", "draft"]) {
    document.addEventListener(name, () => {
      for (const form of all(document, "form:has(.rival)")) {
        if (form instanceof HTMLFormElement) show(form).catch(() => {});
      }
    });
  }
}
