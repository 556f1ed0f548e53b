// Layout of message rows that depends on neighbouring rows or on the reader's time zone.

import { all, make } from "./dom.js";
import { dayName } from "./time.js";

/** Messages further apart than this each get a heading. */
const pause = 5 * 60_000;

/** @type {WeakSet<Element>} */
const linked = new WeakSet();

/**
 * Turns each #name that is a channel in the sidebar into a link, outside code.
 * @param {HTMLElement} row
 */
function linkChannels(row) {
  linked.add(row);
  for (const parent of all(row, ".prose :is(p, li, td, strong, em):not(a *)")) {
    for (const node of [...parent.childNodes]) {
      if (!(node instanceof Text && node.data.includes("#"))) continue;
      const parts = node.data.split(/((?<![\w/])#[a-z0-9]+(?:-[a-z0-9]+)*(?!\w))/).map((part, i) => {
        const known = i % 2 && document.querySelector(`#sidebar [data-jump="${part}"]`);
        return known ? make("a", { class: "channel", href: `/c/${part.slice(1)}` }, part) : part;
      });
      node.replaceWith(...parts);
    }
  }
}

/**
 * Separates days, groups by author, and puts receipts under the reader's last message.
 * @param {HTMLElement} list
 */
export function group(list) {
  for (const day of all(list, ".day")) day.remove();
  const rows = all(list, ".message");
  let before = new Date(0);
  for (const row of rows) {
    const at = new Date(row.dataset.at ?? "");
    if (at.toDateString() !== before.toDateString()) row.before(make("div", { class: "day" }, dayName(at)));
    const above = row.previousElementSibling;
    const sameVoice =
      above?.getAttribute("data-voice") === row.dataset.voice && at.getTime() - before.getTime() < pause;
    row.classList.toggle("continued", sameVoice && !row.matches("[data-asks], [data-replies]"));
    before = at;
    if (!linked.has(row)) linkChannels(row);
  }

  const last = rows.findLast((row) => row.matches(".mine:not(.deleted, .system, .webhook)"));
  for (const old of all(list, "ab-receipts[data-latest]")) if (old.parentElement !== last) old.remove();
  if (last && !last.querySelector("ab-receipts")) last.append(make("ab-receipts", { "data-latest": "" }));
}
