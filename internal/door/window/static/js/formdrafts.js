// Saves what is typed in a view's forms as drafts. The key is the form's data-draft, or else its route.
// data-secret keeps the draft in this tab only.

import { all, closestTarget } from "./dom.js";
import { draftOf, endDraft, openDraft, writeDraft } from "./drafts.js";

/**
 * @typedef {{text: string, base: string}} Edit the base is what the field held when typing began
 * @typedef {{edits: Record<string, Edit>, choices: Record<string, string | boolean>}} FormDraft
 */

const forms = "#main form[data-api]";

/** @param {HTMLFormElement} form */
const keyOf = ({ dataset, id }) => dataset.draft ?? `${dataset.api} ${id}`.trim();

/** @param {HTMLFormElement} form */
export const textFields = (form) =>
  [...form.querySelectorAll("textarea, input:not([type=checkbox], [type=hidden])")].filter(
    (field) => field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement,
  );

/** @param {HTMLFormElement} form */
const choiceFields = (form) =>
  [...form.querySelectorAll("select, [type=checkbox]")]
    .filter((field) => field instanceof HTMLInputElement || field instanceof HTMLSelectElement)
    .map((field) => ({ field, key: `${field.name} ${field.getAttribute("value")}` }));

/**
 * @param {HTMLFormElement} form
 * @returns {Record<string, Edit>} by the name of each field that has been changed
 */
export const editsOf = (form) => draftOf(keyOf(form))?.value.edits ?? {};

/**
 * @param {HTMLFormElement} form
 * @param {boolean} [rebase] makes the server's current text the base of each edit
 */
export function saveFormDraft(form, rebase) {
  const before = editsOf(form);
  /** @type {FormDraft} */
  const draft = { edits: {}, choices: {} };
  for (const { name, value: text, defaultValue } of textFields(form)) {
    const base = (rebase ? undefined : before[name]?.base) ?? defaultValue;
    if (text !== base) draft.edits[name] = { text, base };
  }
  for (const { field, key } of choiceFields(form)) {
    draft.choices[key] = field instanceof HTMLInputElement ? field.checked : field.value;
  }
  writeDraft(keyOf(form), Object.keys(draft.edits).length ? draft : null, "secret" in form.dataset);
}

/**
 * Ends a form's draft, if it is still the one with this id.
 * @param {HTMLFormElement} form
 * @param {string} [id]
 */
export function dropFormDraft(form, id = draftId(form)) {
  if (id !== draftId(form)) return;
  form.reset();
  endDraft(keyOf(form));
  showAll();
}

/** @param {HTMLFormElement} form */
export const draftId = (form) => draftOf(keyOf(form))?.id ?? "";

/** @type {WeakSet<Element>} */
const opened = new WeakSet();

/** @param {HTMLFormElement} form */
function open(form) {
  opened.add(form);
  /** @type {FormDraft | undefined} */
  const draft = openDraft(keyOf(form))?.value;
  if (!draft) return;
  form.closest("details")?.setAttribute("open", "");
  for (const { field, key } of choiceFields(form)) {
    const chosen = draft.choices[key];
    if (field instanceof HTMLInputElement) field.checked = Boolean(chosen);
    else if ([...field.options].some((option) => option.value === chosen)) field.value = String(chosen);
  }
}

/** Fills each form from its draft. An unedited field shows the server's current text. */
function showAll() {
  for (const form of all(document, forms)) {
    if (!(form instanceof HTMLFormElement)) continue;
    if (!opened.has(form)) open(form);
    const edits = editsOf(form);
    for (const field of textFields(form)) {
      const text = edits[field.name]?.text ?? field.defaultValue;
      if (field.value !== text) field.value = text;
    }
  }
}

export function startFormDrafts() {
  document.addEventListener("view", showAll);
  document.addEventListener("draft", showAll);
  document.addEventListener("input", (event) => {
    const form = closestTarget(event, forms);
    if (form instanceof HTMLFormElement) saveFormDraft(form);
  });
  document.addEventListener("click", (event) => {
    const form = closestTarget(event, "[data-cancel]")?.closest("form");
    if (!form) return;
    dropFormDraft(form);
    form.querySelector(".problem")?.remove();
    form.closest("details")?.removeAttribute("open");
  });
}
