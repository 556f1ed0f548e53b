// Keyboard shortcuts. The help dialog lists these keys.

import { all, closestTarget, must } from "./dom.js";
import { composing } from "./listbox.js";
import { Transcript } from "./transcript.js";
import { go } from "./view.js";

/** @type {Record<string, string>} Where each key goes after g. */
const destinations = { n: "/needs", w: "/work", c: "/crew", m: "/memory", b: "/channels", a: "/admin", s: "/settings" };

/** @param {string} selector */
const press = (selector) => all(document, selector)[0]?.click();

/** @param {1 | -1} by */
function stepMessage(by) {
  const rows = all(document, ".message");
  const at = rows.findIndex((row) => row.contains(document.activeElement));
  const visible = rows.filter((row) => row.getBoundingClientRect().top < innerHeight - 100);
  const next = at >= 0 ? rows[at + by] : document.querySelector("ab-transcript") ? visible.at(-1) : rows[0];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}

/**
 * @param {1 | -1} by
 * @param {boolean} unread
 */
function stepChannel(by, unread) {
  const links = all(document, "#sidebar a.place");
  if (by < 0) links.reverse();
  const at = links.findIndex((link) => link.hasAttribute("aria-current"));
  [...links.slice(at + 1), ...links.slice(0, Math.max(at, 0))]
    .find((link) => !unread || link.matches(".fresh, .waits"))
    ?.click();
}

/** @type {Record<string, () => void>} */
const plain = {
  "?": () => must(document, "#help", HTMLDialogElement).showModal(),
  "/": () => go("/search"),
  j: () => stepMessage(1),
  k: () => stepMessage(-1),
  r: () => press(".message:focus-within :is([data-reply], [data-reply-link])"),
  i: () => all(document, "[data-focus]")[0]?.focus(),
  G: () => {
    const transcript = document.querySelector("ab-transcript");
    if (transcript instanceof Transcript) transcript.toNewest();
  },
};

export function startKeys() {
  let afterG = false;
  document.addEventListener("keydown", (event) => {
    if (event.defaultPrevented || composing(event) || document.querySelector("dialog[open]")) return;
    const { key } = event;
    const destination = afterG && destinations[key];
    const typing = closestTarget(event, "input, textarea, select");
    const command = event.ctrlKey || event.metaKey;
    afterG = false;

    if (command && key === "k") press("[data-switcher]");
    else if (command && key === "Enter" && typing) typing.closest("form")?.requestSubmit();
    else if (event.altKey && (key === "ArrowDown" || key === "ArrowUp"))
      stepChannel(key === "ArrowDown" ? 1 : -1, event.shiftKey);
    else if (key === "Escape") {
      document.body.classList.remove("drawer");
      if (typing) all(document, "ab-transcript, #main").at(-1)?.focus({ preventScroll: true });
    } else if (typing || command || event.altKey) return;
    else if (destination) go(destination);
    else if (key === "g") afterG = true;
    else if (plain[key]) plain[key]();
    else return;
    event.preventDefault();
  });
}
