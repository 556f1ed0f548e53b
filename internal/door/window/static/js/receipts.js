// Shows a message's receipts: its delivery state for each actor that it addressed.

import { call } from "./api.js";
import { closestTarget, make, sleep, throttle } from "./dom.js";
import { listen } from "./live.js";

/** @type {Record<string, string>} */
const labels = { stored: "not seen yet", shown: "seen", read: "read", answered: "answered" };

export class Receipts extends HTMLElement {
  #lifetime = new AbortController();

  /** Polls with backoff, because no event says that a word was shown to a hand. */
  async connectedCallback() {
    const lifetime = new AbortController();
    this.#lifetime = lifetime;
    const poll = throttle(500, async () => {
      if (lifetime.signal.aborted || document.hidden) return;
      if (await this.#show().catch(() => false)) lifetime.abort();
    });
    listen(({ name }) => name === "message.created" && poll(), lifetime.signal);
    for (let wait = 1000; !lifetime.signal.aborted; wait = Math.min(wait * 1.2, 15_000)) {
      poll();
      await sleep(wait);
    }
  }

  disconnectedCallback() {
    this.#lifetime.abort();
  }

  /** @returns {Promise<boolean>} whether nothing more can change */
  async #show() {
    const seq = this.closest(".message")?.getAttribute("data-seq");
    /** @type {{receipts: {handle: string, state: string}[]}} */
    const { receipts } = await call(`GET /v1/messages/${seq}`);
    const notes = Object.entries(labels).flatMap(([state, words]) => {
      const names = receipts.filter((receipt) => receipt.state === state).map((receipt) => receipt.handle);
      const who = names.length > 4 ? `${names.slice(0, 3).join(", ")} and ${names.length - 3} more` : names.join(", ");
      return names.length ? [make("span", { class: state, title: names.join(", ") }, `${who}: ${words}`)] : [];
    });
    if (!notes.length && !this.hasAttribute("data-latest")) notes.push(make("span", {}, "Addressed to nobody"));
    if (notes.map((note) => note.textContent).join("") !== this.textContent) this.replaceChildren(...notes);
    return receipts.every((receipt) => receipt.state === "answered");
  }
}

export function startReceipts() {
  document.addEventListener("click", (event) => {
    const row = closestTarget(event, "[data-receipts]")?.closest(".message");
    row?.querySelector("ab-receipts")?.remove();
    row?.append(make("ab-receipts", {}));
  });
}
