// The lines of a text file in a message. They are fetched a part at a time, and only while the file is unfolded.

import { ApiError, parse, request, toApiError } from "./api.js";
import { all, button, make, must, throttle } from "./dom.js";
import { listen } from "./live.js";
import { describeProblem } from "./problems.js";

/** @param {string} address */
async function fetchPart(address) {
  const response = await request(address);
  if (!response.ok) throw new ApiError(response.status, await response.json());
  return must(await parse(response), ".part", HTMLElement);
}

export class FileText extends HTMLElement {
  #lifetime = new AbortController();
  #lines = make("div", { class: "lines", tabindex: "0", role: "group", "aria-label": "Text of the file" });
  #foot = make("p", { class: "foot" });
  /** How many parts the reader has asked for. */
  #wanted = 1;
  /** Whether a redaction may have changed the parts that it shows. */
  #stale = false;
  /** Its scroll position, which the browser forgets when it moves to another row. */
  #top = 0;

  connectedCallback() {
    this.#lifetime = new AbortController();
    const { signal } = this.#lifetime;
    if (!this.firstChild) this.append(this.#lines, this.#foot);
    if (this.#top) this.#lines.scrollTop = this.#top;
    this.#lines.addEventListener("scroll", () => this.#scrolled(), { signal, passive: true });
    this.parentElement?.addEventListener("toggle", this.#sync, { signal });
    listen(({ name }) => {
      if (name !== "redacted" && name !== "resync") return;
      this.#stale = true;
      this.#sync();
    }, signal);
  }

  disconnectedCallback() {
    this.#lifetime.abort();
  }

  #scrolled() {
    this.#top = this.#lines.scrollTop;
  }

  #sync = throttle(0, async () => {
    if (!this.isConnected || !this.parentElement?.hasAttribute("open")) {
      this.#wanted = 1;
      this.#top = 0;
      return this.#lines.replaceChildren();
    }
    const shown = this.#stale ? [] : all(this.#lines, ".part");
    this.#stale = false;
    const opening = !this.#lines.firstChild;
    if (opening) this.#foot.replaceChildren("Loading…");
    try {
      this.#show(await this.#extend(shown));
      if (opening && this.parentElement?.matches(":focus-within")) this.scrollIntoView({ block: "nearest" });
    } catch (error) {
      this.#lines.replaceChildren(...shown);
      const why = describeProblem(toApiError(error).problem);
      this.#foot.replaceChildren(`Not loaded. ${why}`, button("Try again", this.#sync));
    }
  });

  /**
   * Fetches the parts that are wanted after these.
   * @param {HTMLElement[]} shown
   */
  async #extend(shown) {
    const parts = [...shown];
    while (parts.length < this.#wanted) {
      const address = parts.length ? parts.at(-1)?.dataset.next : this.dataset.first;
      if (!address) break;
      parts.push(await fetchPart(address));
    }
    return parts;
  }

  /** @param {HTMLElement[]} parts */
  #show(parts) {
    const { children, scrollTop } = this.#lines;
    // A part that has not changed stays, and so does a selection in it.
    for (const [i, part] of parts.entries()) {
      if (!children[i]) this.#lines.append(part);
      else if (!children[i].isEqualNode(part)) children[i].replaceWith(part);
    }
    for (const extra of [...children].slice(parts.length)) extra.remove();
    this.#lines.scrollTop = scrollTop;

    const left = parts.at(-1)?.dataset.left;
    const more = button("Show more", () => {
      this.#wanted = parts.length + 1;
      this.#lines.focus({ preventScroll: true });
      this.#sync();
    });
    this.#foot.replaceChildren(...(left ? [more, `${left} more`] : []));
  }
}

/**
 * Moves the unfolded files of a row into the row that will replace it.
 * @param {HTMLElement} old
 * @param {HTMLElement} fresh
 */
export function keepUnfolded(old, fresh) {
  for (const text of all(old, "details[open] > ab-file-text")) {
    const place = fresh.querySelector(`#${text.id}`);
    place?.parentElement?.setAttribute("open", "");
    place?.replaceWith(text);
  }
}
