// Toasts, confirmation dialogs, and secrets that are shown once.

import { all, closestTarget, make, must } from "./dom.js";

/** @param {string} text */
export function toast(text) {
  const note = make("p", {}, text);
  must(document, "#toasts", HTMLElement).replaceChildren(note);
  setTimeout(() => note.remove(), 3000 + 40 * text.length);
}

/**
 * @param {string} question
 * @param {string} verb labels the button that agrees
 * @param {string[]} [ends] what else would end
 * @returns {Promise<boolean>}
 */
export function confirmed(question, verb, ends = []) {
  const dialog = must(document, "#confirm", HTMLDialogElement);
  must(dialog, "p", HTMLElement).textContent = question;
  must(dialog, "[value=yes]", HTMLElement).textContent = verb;
  must(dialog, ".ends", HTMLElement).hidden = !ends.length;
  must(dialog, "ul", HTMLElement).replaceChildren(...ends.map((what) => make("li", {}, what)));
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true });
  });
}

/**
 * Puts fields of an answer into a text, as in "/memory/{memory.id}".
 * @param {string} pattern
 * @param {unknown} answer
 */
export function fill(pattern, answer) {
  return pattern.replace(/\{([\w.]+)\}/g, (_, /** @type {string} */ path) =>
    String(path.split(".").reduce((value, name) => Object(value)[name], answer) ?? ""),
  );
}

/**
 * Shows a template with its data-fill elements filled from an answer: in the
 * element that its data-into names if that is on screen, or else in a dialog that is emptied on close.
 * @param {HTMLTemplateElement} template
 * @param {unknown} answer
 */
export function reveal(template, answer) {
  const content = document.importNode(template.content, true);
  for (const element of all(content, "[data-fill]")) element.textContent = fill(element.textContent ?? "", answer);
  const into = document.getElementById(template.dataset.into ?? "");
  if (into) return into.replaceChildren(content);
  const dialog = must(document, "#reveal", HTMLDialogElement);
  const body = must(dialog, "div", HTMLElement);
  body.append(content);
  dialog.addEventListener("close", () => body.replaceChildren(), { once: true });
  dialog.showModal();
}

/**
 * @param {string} text
 * @param {Element} [shown] is selected instead, on a page that may not use the clipboard
 */
export async function copy(text, shown) {
  try {
    await navigator.clipboard.writeText(text);
    toast("Copied.");
  } catch {
    if (shown) getSelection()?.selectAllChildren(shown);
    else prompt("Copy this link:", text);
  }
}

export function startDialogs() {
  document.addEventListener("click", (event) => {
    const opener = closestTarget(event, "[data-open]");
    if (opener) must(document, `#${opener.dataset.open}`, HTMLDialogElement).showModal();
    closestTarget(event, "[data-close]")?.closest("dialog")?.close();
    if (event.target instanceof HTMLDialogElement && event.target.hasAttribute("data-light")) event.target.close();

    const shown = closestTarget(event, "[data-copy]")?.previousElementSibling;
    if (shown) copy(shown.textContent ?? "", shown);
    if (closestTarget(event, "[data-drawer]")) document.body.classList.toggle("drawer");
  });
}
