// Lists every unsent post with the reason: above the composer of its own channel,
// and otherwise at the top of whatever view is open.

import { copy } from "./dialogs.js";
import { button, make, must } from "./dom.js";
import { endDraft, openDraft } from "./drafts.js";
import { discard, entries, flush, keep } from "./outbox.js";
import { describeProblem } from "./problems.js";

/** @typedef {import("./outbox.js").Entry} Entry */

/**
 * Whether an entry is for the composer on screen. One written before its channel existed has its name, not its id.
 * @param {Entry} entry
 */
export function forComposer({ channel }) {
  const room = document.querySelector(".room:not(.closed)");
  return room instanceof HTMLElement && (channel === room.dataset.to || channel === room.dataset.name);
}

/** The error that is delaying the queue, if any. Posts go in order, so one delays them all. */
const delay = () => entries().find((entry) => entry.delay && !entry.problem)?.delay;

/**
 * @param {Entry} entry
 * @param {string} delayed
 */
function reason({ problem }, delayed) {
  if (problem) return `Not sent. ${describeProblem(problem)}`;
  return delayed ? `Not sent yet. ${delayed} Retrying…` : "Sending…";
}

/** @type {WeakMap<Element, string>} What each list shows. A needless redraw would replace a button mid-click. */
const drawn = new WeakMap();

/**
 * @param {HTMLElement} list
 * @param {Entry[]} shown
 * @param {(entry: Entry, text: HTMLElement) => {before?: Node[], actions: Node[]}} extras
 */
export function listUnsent(list, shown, extras) {
  const delayed = delay() ?? "";
  const fingerprint = JSON.stringify([shown, delayed]);
  if (drawn.get(list) === fingerprint) return;
  drawn.set(list, fingerprint);
  list.replaceChildren(
    ...shown.map((entry) => {
      const text = make("q", { tabindex: "0" }, entry.body);
      const why = make("span", {}, reason(entry, delayed));
      const kind = entry.task
        ? [make("b", { class: "chip" }, entry.needs ? `task, needs ${entry.needs}` : "task")]
        : [];
      const files = (entry.files ?? []).map(({ name }) => make("bdi", { class: "chip" }, name));
      const what = [...kind, ...(entry.body.trim() ? [text] : []), ...files];
      if (!entry.problem && !delayed) return make("li", {}, ...what, why);
      const { before = [], actions } = extras(entry, text);
      const retry = entry.problem ? [] : [button("Retry now", flush)];
      const drop = button("Discard", () => discard(entry));
      return make("li", { class: "delayed" }, ...before, ...what, why, ...retry, ...actions, drop);
    }),
  );
}

/** A room that takes no more posts has no composer, so its draft becomes a post that cannot be sent. */
function rescueDraft() {
  const room = document.querySelector(".room.closed");
  if (!(room instanceof HTMLElement)) return;
  const { drafts = "", to: channel = "", label = "" } = room.dataset;
  const draft = openDraft(drafts);
  if (draft && (draft.value.body.trim() || draft.value.files)) {
    const detail = label.startsWith("#") ? `${label} is archived.` : `${label} has left the board.`;
    const { quote: _, ...post } = draft.value;
    keep({ ...post, channel, label, key: draft.id, at: draft.at, problem: { code: "closed", detail } });
  }
  endDraft(drafts);
}

function showElsewhere() {
  const elsewhere = entries().filter((entry) => !forComposer(entry) && (entry.problem || delay()));
  listUnsent(must(document, "#unsent", HTMLElement), elsewhere, (entry, text) => ({
    before: [make("a", { href: `/c/${entry.channel}` }, `To ${entry.label ?? entry.channel}`)],
    actions: entry.body.trim() ? [button("Copy", () => copy(entry.body, text))] : [],
  }));
}

export function startUnsent() {
  document.addEventListener("outbox", showElsewhere);
  document.addEventListener("view", () => {
    rescueDraft();
    showElsewhere();
  });
}
