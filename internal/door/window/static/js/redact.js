// The redaction dialog. It counts the copies before anything is masked.

import { call, toApiError } from "./api.js";
import { toast } from "./dialogs.js";
import { closestTarget, must } from "./dom.js";
import { maskEverywhere } from "./mask.js";
import { describeProblem } from "./problems.js";
import { sourceOf } from "./source.js";

/**
 * @typedef {object} Counts
 * @property {number} messages
 * @property {number} memories
 * @property {number} statuses
 * @property {number} topics
 * @property {number} [files]
 * @property {number} remaining
 * @property {string} detail
 */

const list = new Intl.ListFormat("en");

/**
 * @param {Counts} counts
 * @returns {string} as in "2 messages and 1 topic", or "" for none
 */
function where({ messages, memories, statuses, topics, files = 0 }) {
  /** @type {[number, string, string][]} */
  const kinds = [
    [messages, "message", "messages"],
    [files, "file", "files"],
    [memories, "memory", "memories"],
    [statuses, "status", "statuses"],
    [topics, "topic", "topics"],
  ];
  return list.format(kinds.filter(([n]) => n).map(([n, one, many]) => `${n} ${n === 1 ? one : many}`));
}

/** The markdown source of the selection. Markdown shows `a*b*c` without its stars, but the board stores them. */
async function selected() {
  const selection = getSelection();
  const text = String(selection).trim();
  const holders = [...document.querySelectorAll("[data-source]")];
  const holder = text && holders.find((prose) => selection?.getRangeAt(0).intersectsNode(prose));
  if (!holder) return text;
  const { message, memory } = await call(`GET ${holder.getAttribute("data-source")}`).catch(() => ({}));
  return sourceOf(text, message?.body ?? memory?.text ?? "") ?? text;
}

export function startRedaction() {
  const dialog = must(document, "#redact", HTMLDialogElement);
  const form = must(dialog, "form", HTMLFormElement);
  const field = must(dialog, "textarea", HTMLTextAreaElement);
  const found = must(dialog, "output", HTMLElement);
  const problem = must(dialog, ".problem", HTMLElement);
  const find = must(dialog, ".primary", HTMLElement);
  const redact = must(dialog, ".danger", HTMLButtonElement);

  /** @param {Counts} [counts] */
  function show(counts) {
    const places = counts && where(counts);
    const others = counts?.remaining
      ? ` ${counts.remaining} more that others wrote will stay. An admin can mask those.`
      : "";
    found.textContent = places ? `It is in ${places}.${others}` : (counts?.detail ?? "");
    problem.textContent = "";
    find.hidden = Boolean(counts);
    redact.hidden = !counts;
    redact.textContent = places ? "Redact" : "Redact anyway";
  }

  /**
   * @param {boolean} dryRun
   * @returns {Promise<Counts | undefined>} nothing if it was refused, or was a count of a text that has since changed
   */
  async function ask(dryRun) {
    const text = field.value;
    try {
      const counts = await call("POST /v1/redactions", { text, dryRun });
      if (!dryRun) maskEverywhere(text.trim());
      return dryRun && text !== field.value ? undefined : counts;
    } catch (error) {
      const why = describeProblem(toApiError(error).problem);
      if (dialog.open) problem.textContent = why;
      else if (!dryRun) toast(`Not redacted. ${why}`);
    }
  }

  field.addEventListener("input", () => show());
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const counts = await ask(true);
    if (!counts) return;
    show(counts);
    field.focus();
  });
  redact.addEventListener("click", async (event) => {
    if (event.detail > 1) return; // It has taken the place of the button that was double-clicked.
    redact.disabled = true;
    const counts = await ask(false);
    redact.disabled = false;
    if (!counts) return;
    dialog.close();
    toast(where(counts) ? `Found in ${where(counts)}. ${counts.detail}` : counts.detail);
  });
  dialog.addEventListener("close", () => {
    if (dialog.open) return;
    form.reset();
    show();
  });
  document.addEventListener("click", async (event) => {
    if (!closestTarget(event, "[data-redact]")) return;
    field.value = await selected();
    show();
    dialog.showModal();
    if (field.value) form.requestSubmit();
  });
}
