// Tells the board which messages have been on screen in a visible tab. Nothing else counts as reading.

import { call, toApiError } from "./api.js";
import { throttle } from "./dom.js";

/** The most messages that one call takes. */
const maxBatch = 200;

/** @type {{seqs: number[], upTo: number, channel: string}[]} Batches that have not been sent yet. */
const pending = [];

async function sendPending() {
  for (const batch of pending.splice(0)) {
    const { seqs, upTo } = batch;
    await call("POST /v1/seen", { seqs, upTo }).catch((error) => {
      if (!toApiError(error).transient) return;
      pending.push(batch);
      setTimeout(flush, 5000);
    });
  }
}

const flush = throttle(250, sendPending);
addEventListener("pagehide", sendPending);

/**
 * @param {string} channel
 * @param {number[]} seqs
 * @param {number} upTo one of them, or 0 to leave the read mark
 */
function report(channel, seqs, upTo) {
  const batch = pending.find((other) => other.channel === channel && other.seqs.length + seqs.length <= maxBatch);
  if (batch) Object.assign(batch, { seqs: [...batch.seqs, ...seqs], upTo: Math.max(batch.upTo, upTo) });
  else pending.push({ channel, seqs, upTo });
  flush();
}

/** @param {HTMLElement | undefined} row */
export const seq = (row) => Number(row?.dataset.seq ?? 0);

/**
 * Whether half of a row is on screen, or it fills half of the screen.
 * @param {DOMRect} view
 * @param {HTMLElement} row
 */
export function mostlyIn(view, row) {
  const { top, bottom, height } = row.getBoundingClientRect();
  return Math.min(bottom, view.bottom) - Math.max(top, view.top) >= Math.min(height, view.height) / 2;
}

/** One person's progress through a transcript. */
export class ReadTracker {
  /**
   * Whether the read mark follows the screen. It does once the reader has been at the first unread
   * message or has chosen to skip it, and not when a link or their own post has scrolled past it.
   */
  anchored = false;
  #transcript;
  #mark;
  /** @type {Set<number>} */
  #reported = new Set();
  #due = false;

  /** @param {import("./transcript.js").Transcript} transcript */
  constructor(transcript) {
    this.#transcript = transcript;
    this.#mark = Number(transcript.dataset.read);
  }

  /** @param {number} mark where another tab or device has read to */
  advance(mark) {
    this.#mark = Math.max(this.#mark, mark);
    this.check();
  }

  /** Notes what is on screen, once it has been laid out. */
  check() {
    if (this.#due || Number.isNaN(this.#mark)) return;
    this.#due = true;
    requestAnimationFrame(() => {
      this.#due = false;
      if (this.#transcript.isConnected && !document.hidden && !document.body.matches(".drawer")) this.#measure();
    });
  }

  #measure() {
    const { rows, dataset } = this.#transcript;
    const view = this.#transcript.getBoundingClientRect();
    const seen = rows.filter((row) => mostlyIn(view, row));
    if (!seen[0]) return;
    this.anchored ||= this.#allRead(rows.slice(0, rows.indexOf(seen[0])), seq(rows[0]));
    this.#transcript.toggleAttribute("data-skipped", !this.anchored);

    const last = seq(seen.at(-1));
    const upTo = this.anchored && last > this.#mark ? last : 0;
    this.#mark = Math.max(this.#mark, upTo);
    const fresh = seen.map(seq).filter((one) => one === upTo || !this.#reported.has(one));
    for (const one of fresh) this.#reported.add(one);
    if (fresh.length) report(dataset.channel ?? "", fresh, upTo);
  }

  /**
   * @param {HTMLElement[]} above the rows above those on screen
   * @param {number} first the seq of the first row in the page
   */
  #allRead(above, first) {
    if (first > this.#mark && this.#transcript.hasAttribute("data-older")) return false;
    return above.every((row) => seq(row) <= this.#mark || row.matches(".deleted, .mine.person"));
  }
}
