// A channel's messages: a bounded window that pages both ways, follows new messages while the
// reader is at the bottom, and updates rows that are deleted, redacted or answered, or whose task changes.

import { parse, request } from "./api.js";
import { copy } from "./dialogs.js";
import { all, closestTarget, make, must, throttle } from "./dom.js";
import { keepUnfolded } from "./filetext.js";
import { justRetracted, listen } from "./live.js";
import { group } from "./rows.js";
import { ReadTracker, seq } from "./seen.js";
import { localise } from "./time.js";

/** The most messages in the page. It is also the most that one read returns. */
const maxRows = 200;
const pageSize = 50;
/** How near an end, in pixels, the next page is fetched. */
const prefetchMargin = 600;

/** Events that can change a question's or a task's state, or remove its author. */
const questionEvents = ["flag.dismissed", "actor.retired", "channel.archived"];

export class Transcript extends HTMLElement {
  #lifetime = new AbortController();
  #list = make("div", {});
  /** Whether the reader is at the newest message. */
  #following = false;
  /** The scroll position at the last check. */
  #top = 0;
  /** What has to be fetched. */
  #due = { arrivals: true, changes: justRetracted(), newest: false };
  /** Whether the next arrivals came while the reader was away. */
  #away = false;
  #tracker = new ReadTracker(this);

  connectedCallback() {
    this.#lifetime = new AbortController();
    const { signal } = this.#lifetime;
    this.#list = must(this, ".messages", HTMLElement);
    localise(this);
    group(this.#list);
    this.#open();
    // A task may have changed while the page was on its way.
    this.#due.changes ||= Boolean(this.querySelector(".task"));

    const sizes = new ResizeObserver(() => {
      if (this.#stillFollowing) this.scrollTo(0, this.scrollHeight);
      this.#tracker.check();
    });
    sizes.observe(this);
    sizes.observe(this.#list);
    signal.addEventListener("abort", () => sizes.disconnect());
    this.addEventListener("scroll", () => this.#scrolled(), { signal, passive: true });
    this.addEventListener("click", (event) => this.#clicked(event), { signal });
    document.addEventListener("visibilitychange", () => this.#sync(), { signal });
    // A click may have closed the drawer that covered it.
    document.addEventListener("click", () => this.#tracker.check(), { signal });
    listen((event) => this.#onEvent(event), signal);
    this.#sync();
  }

  disconnectedCallback() {
    this.#lifetime.abort();
  }

  get rows() {
    return all(this.#list, ".message");
  }

  /** Skips to the newest message, however far away it is. */
  toNewest() {
    this.#tracker.anchored = true;
    this.#jump();
  }

  /** Goes to where a post will appear. What lies between stays unread. */
  toOwnPost() {
    this.#tracker.anchored &&= this.#following;
    this.#jump();
  }

  #jump() {
    this.#following = true;
    this.#due.newest = this.hasAttribute("data-newer");
    this.#due.arrivals = true;
    this.scrollTo(0, this.scrollHeight);
    this.#sync();
  }

  #open() {
    const target = this.querySelector(".message.target");
    const divider = this.querySelector(".unread");
    if (target) target.scrollIntoView({ block: "center" });
    else if (divider) divider.scrollIntoView({ block: "start" });
    else this.scrollTo(0, this.scrollHeight);
    this.#scrolled();
  }

  get #below() {
    return this.scrollHeight - this.scrollTop - this.clientHeight;
  }

  get #atBottom() {
    // Only scrolling up ends following. A banner that opens also leaves messages below the fold.
    return (this.#following && this.scrollTop >= this.#top) || this.#below < 60;
  }

  /** Whether the reader is following now. A scroll event comes only with the next frame, so #following can lag. */
  get #stillFollowing() {
    return this.#following && this.#atBottom;
  }

  #scrolled() {
    this.#following = this.#atBottom && !this.hasAttribute("data-newer");
    this.#top = this.scrollTop;
    this.toggleAttribute("data-behind", !this.#following);
    if (this.#following) this.removeAttribute("data-news");
    if (this.#wanted()) this.#sync();
    this.#tracker.check();
  }

  #wanted() {
    if (this.hasAttribute("data-older") && this.scrollTop < prefetchMargin) return "older";
    return this.hasAttribute("data-newer") && this.#below < prefetchMargin ? "newer" : "";
  }

  /** @param {import("./live.js").StreamEvent} event */
  #onEvent({ name, data }) {
    const { message, channel } = data ?? {};
    const here = (message?.channelId ?? channel?.id) === this.dataset.channel;
    const posted = name === "message.created" && here;
    const answers = questionEvents.includes(name) || (posted && (message?.human || message?.answers));
    if (name === "read" && here) this.#tracker.advance(channel?.readSeq ?? 0);
    this.#due.arrivals ||= posted || name === "resync";
    this.#due.changes ||=
      name === "redacted" ||
      name === "resync" ||
      ((name === "message.deleted" || name === "task.updated") && here) ||
      Boolean(answers && this.querySelector("[data-asks]"));
    this.#away ||= name === "offline" || (document.hidden && this.#due.arrivals);
    if (name !== "offline" && (this.#due.arrivals || this.#due.changes)) this.#sync();
  }

  /** All fetching goes through here, one step at a time. A failed step is retried. */
  #sync = throttle(60, async () => {
    if (!this.isConnected || !this.dataset.channel) return;
    // A hidden tab fetches only changes to its rows, so that deleted and redacted text still disappears.
    const { hidden } = document;
    const due = this.#due;
    this.#due = hidden ? { ...due, changes: false } : { arrivals: false, changes: false, newest: false };
    try {
      if (due.newest && !hidden) await this.#newest();
      if (due.changes) await this.#changes();
      if (hidden) return;
      if (due.arrivals) await this.#arrivals();
      const end = this.#wanted();
      if (end) await this.#page(end);
      this.#tracker.check();
    } catch {
      this.#due.arrivals = true;
      this.#due.changes ||= due.changes;
      this.#due.newest ||= due.newest;
      setTimeout(this.#sync, 5000);
    }
  });

  /** @param {string} position */
  async #fetch(position) {
    const response = await request(`/part/messages/${this.dataset.channel}?${position}`);
    if (!response.ok) throw new Error(response.statusText);
    const page = await parse(response);
    localise(page);
    return { rows: all(page, ".message"), more: must(page, ".messages", HTMLElement).hasAttribute("data-more") };
  }

  async #newest() {
    const { rows, more } = await this.#fetch(`limit=${pageSize}`);
    this.#list.replaceChildren(...rows);
    this.toggleAttribute("data-older", more);
    this.removeAttribute("data-newer");
    group(this.#list);
    this.scrollTo(0, this.scrollHeight);
    this.#scrolled();
  }

  /** Fetches the rows in the page again, for what has changed in them. */
  async #changes() {
    const shown = new Map(this.rows.map((row) => [seq(row), row]));
    if (!shown.size) return;
    const { rows } = await this.#fetch(`after=${seq(this.rows[0]) - 1}&limit=${shown.size}`);
    this.#keepingScroll(() => {
      for (const row of rows) {
        const old = shown.get(seq(row));
        if (!old || old.dataset.print === row.dataset.print) continue;
        const focused = old.contains(document.activeElement);
        keepUnfolded(old, row);
        old.replaceWith(row);
        if (focused) row.focus({ preventScroll: true });
      }
    });
  }

  async #arrivals() {
    if (this.hasAttribute("data-newer")) return;
    const { rows, more } = await this.#fetch(`after=${seq(this.rows.at(-1))}&limit=${2 * pageSize}`);
    const away = this.#away;
    this.#away = false;
    if (!rows.length) return;
    const following = this.#stillFollowing;
    this.#keepingScroll(() => {
      this.#list.append(...rows);
      this.toggleAttribute("data-newer", more);
      this.setAttribute("data-news", "");
    });
    // Auto-scroll stops before a message would pass unseen, unless the reader has just posted after it.
    const passed = following && (more || this.#above(rows[0])) && rows.length > 1;
    if (passed && !away && rows.at(-1)?.matches(".mine.person")) this.#tracker.anchored = false;
    else if (passed || away) this.#divide(rows[0], following);
    this.#scrolled();
  }

  /** @param {HTMLElement | undefined} row */
  #above(row) {
    const { top, height } = row?.getBoundingClientRect() ?? new DOMRect();
    return top + height / 2 < this.getBoundingClientRect().top;
  }

  /**
   * Marks where the new messages begin.
   * @param {HTMLElement | undefined} first
   * @param {boolean} show whether to go there
   */
  #divide(first, show) {
    const divider = make("div", { class: "unread" }, "New");
    this.#keepingScroll(() => {
      this.querySelector(".unread")?.remove();
      first?.before(divider);
    });
    if (!show) return;
    this.#following = false;
    divider.scrollIntoView({ block: "start" });
  }

  /** @param {"older" | "newer"} end */
  async #page(end) {
    const position = end === "older" ? `before=${seq(this.rows[0])}` : `after=${seq(this.rows.at(-1))}`;
    const { rows, more } = await this.#fetch(`${position}&limit=${pageSize}`);
    this.#keepingScroll(() => {
      this.#list[end === "older" ? "prepend" : "append"](...rows);
      this.toggleAttribute(`data-${end}`, more);
    });
    this.#scrolled();
  }

  /**
   * Changes the list without moving what the reader is looking at.
   * @param {() => void} change
   */
  #keepingScroll(change) {
    this.#following = this.#stillFollowing;
    const { top } = this.getBoundingClientRect();
    const anchor = this.rows.find((row) => row.getBoundingClientRect().top >= top) ?? this.rows.at(-1);
    /** @returns {number} */
    const offset = () => this.querySelector(`#m${seq(anchor)}`)?.getBoundingClientRect().bottom ?? 0;
    const before = offset();
    change();
    this.#trim(this.#following ? Number.POSITIVE_INFINITY : seq(anchor));
    group(this.#list);
    this.scrollTo(0, this.#following ? this.scrollHeight : this.scrollTop + offset() - before);
  }

  /**
   * Drops messages from the end that is further from the one being read.
   * @param {number} reading
   */
  #trim(reading) {
    const { rows } = this;
    if (rows.length <= maxRows) return;
    const early = reading < seq(rows[rows.length >> 1]);
    for (const row of early ? rows.slice(maxRows) : rows.slice(0, -maxRows)) row.remove();
    this.setAttribute(early ? "data-newer" : "data-older", "");
    for (const divider of all(this.#list, ".unread:first-child, .unread:last-child")) divider.remove();
  }

  /** @param {MouseEvent} event */
  #clicked(event) {
    if (closestTarget(event, "[data-newest]")) this.toNewest();
    // A file that is unfolded grows downwards, and does not push its own start off the screen.
    if (closestTarget(event, ".files details:not([open]) > summary")) this.#following = false;
    const link = closestTarget(event, "[data-permalink]");
    if (link) copy(new URL(link.dataset.permalink ?? "", location.href).href);

    const cited = this.querySelector(`#m${closestTarget(event, "a[data-cites]")?.dataset.cites}`);
    if (cited instanceof HTMLElement && !event.metaKey && !event.ctrlKey) {
      event.preventDefault();
      this.querySelector(".target")?.classList.remove("target");
      cited.classList.add("target");
      this.#tracker.anchored = false;
      cited.scrollIntoView({ block: "center" });
      cited.focus({ preventScroll: true });
    }
  }
}
