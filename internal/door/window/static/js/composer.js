// The message composer. Its text and files are saved as a draft for each channel until they move to the outbox.
// It posts to the channel named by the enclosing .room element.

import { directory, toApiError } from "./api.js";
import { complete } from "./complete.js";
import { button, closestTarget, hasKeyboard, must } from "./dom.js";
import { draftOf, endDraft, openDraft, writeDraft } from "./drafts.js";
import { composing, Listbox } from "./listbox.js";
import { listen } from "./live.js";
import { parseNeeds } from "./needs.js";
import { discard, entries, send } from "./outbox.js";
import { describeProblem } from "./problems.js";
import { quoteOf } from "./quote.js";
import { chipFor, tagFor, untagged } from "./reply.js";
import { Transcript } from "./transcript.js";
import { Tray } from "./tray.js";
import { forComposer, listUnsent } from "./unsent.js";
import { markRefused } from "./uploads.js";
import { go } from "./view.js";

/**
 * @typedef {object} Typed what a composer's draft holds
 * @property {string} body
 * @property {import("./reply.js").Reply} [reply]
 * @property {boolean} [task]
 * @property {string} [needs]
 * @property {import("./quote.js").Quote} [quote]
 * @property {import("./uploads.js").Attachment[]} [files]
 */

const maxLength = 4000;

export class Composer extends HTMLElement {
  #lifetime = new AbortController();
  #field = must(this, "textarea", HTMLTextAreaElement);
  #chip = must(this, ".replying span", HTMLElement);
  #needs = must(this, ".tasking input", HTMLInputElement);
  #note = must(this, ".problem", HTMLElement);
  #choices = new Listbox(this.#field, must(this, "[role=listbox]", HTMLElement), (choice) =>
    this.#insert(choice.value),
  );
  #tray = new Tray(this, (note) => this.#filesChanged(note));
  /** The key under which its draft is stored. */
  #draftKey = "";
  /** @type {import("./reply.js").Reply | undefined} */
  #reply;
  /** Whether it will be sent as a task. */
  #task = false;
  /** @type {import("./quote.js").Quote | undefined} */
  #quote;
  /** The tag that was just picked from the list. */
  #picked = "";
  /** The part of a tag that the open list would replace. */
  #typed = "";
  /** The outbox key of the last post that this composer sent. */
  #sent = "";
  #chipRequests = 0;

  connectedCallback() {
    this.#lifetime = new AbortController();
    const { signal } = this.#lifetime;
    const { drafts = "", name = "" } = this.#room;
    // A draft typed before the channel existed is stored under the channel's name.
    this.#draftKey = openDraft(drafts) || !openDraft(name) ? drafts : name;
    this.#showDraft();
    this.#moveDraft();
    this.#replyAsAsked();

    this.#field.addEventListener("input", (event) => this.#input(event), { signal });
    this.#field.addEventListener("keydown", (event) => this.#key(event), { signal });
    this.#field.addEventListener("blur", () => this.#choices.show([]), { signal });
    this.#field.addEventListener("click", () => this.#suggest(), { signal });
    this.#needs.addEventListener("input", (event) => this.#input(event), { signal });
    this.#needs.addEventListener("keydown", (event) => this.#needsKey(event), { signal });
    document.addEventListener("view", () => this.#moveDraft(), { signal });
    document.addEventListener("draft", () => this.#showDraft(), { signal });
    document.addEventListener("outbox", () => this.#showOutbox(), { signal });
    document.addEventListener("click", (event) => this.#clicked(event), { signal });
    listen(({ name }) => ["redacted", "message.deleted", "resync"].includes(name) && this.#fetchChip(), signal);
    this.#tray.listen(signal);
    this.#showOutbox();
  }

  disconnectedCallback() {
    this.#lifetime.abort();
  }

  get #room() {
    return must(document, ".room", HTMLElement).dataset;
  }

  #showDraft() {
    const { body = "", reply, task = false, needs = "", quote, files = [] } = draftOf(this.#draftKey)?.value ?? {};
    const other = reply?.seq !== this.#reply?.seq;
    if (this.#field.value !== body) this.#field.value = body;
    if (this.#needs.value !== needs) this.#needs.value = needs;
    this.#reply = reply;
    this.#task = task;
    this.#quote = quote;
    this.#tray.files = files;
    this.#draw();
    if (!other) return;
    this.#chip.textContent = "";
    this.#fetchChip();
  }

  #moveDraft() {
    const [from, to = ""] = [this.#draftKey, this.#room.drafts];
    if (from === to) return;
    this.#draftKey = to;
    this.#changed();
    writeDraft(from, null);
  }

  /** Starts a reply if the URL has ?reply, and removes the parameter so that a reload does not repeat it. */
  #replyAsAsked() {
    const url = new URL(location.href);
    if (!url.searchParams.has("reply")) return;
    url.searchParams.delete("reply");
    history.replaceState(history.state, "", url);
    const asked = document.querySelector(".message.target [data-reply]");
    if (asked instanceof HTMLElement) this.#startReply(asked);
  }

  async #fetchChip() {
    const request = ++this.#chipRequests;
    const words = this.#reply && (await chipFor(this.#reply));
    if (request !== this.#chipRequests || !this.isConnected) return;
    if (words === null) this.#set(this.#field.value);
    else this.#chip.textContent = words ?? "";
  }

  /**
   * @param {string} text
   * @param {import("./reply.js").Reply} [reply]
   * @param {string} [chip]
   */
  #set(text, reply, chip = "") {
    this.#field.value = text;
    this.#reply = reply;
    this.#chip.textContent = chip;
    this.#chipRequests++;
    this.#changed();
  }

  #changed() {
    const body = this.#field.value;
    if (!body) this.#quote = undefined;
    const [reply, task, needs] = [this.#reply, this.#task || undefined, this.#needs.value || undefined];
    const files = this.#files;
    writeDraft(
      this.#draftKey,
      body || reply || task || needs || files ? { body, reply, task, needs, quote: this.#quote, files } : null,
    );
    this.#draw();
  }

  get #files() {
    return this.#tray.files.length ? this.#tray.files : undefined;
  }

  /** @param {string} note */
  #filesChanged(note) {
    this.#note.textContent = note;
    this.#changed();
    if (hasKeyboard()) this.#field.focus();
  }

  #draw() {
    const body = this.#field.value;
    must(this, ".replying", HTMLElement).hidden = !this.#reply;
    must(this, ".tasking", HTMLElement).hidden = !this.#task;
    must(this, "[data-as-task]", HTMLElement).ariaPressed = String(this.#task);
    const left = maxLength - [...body].length;
    const count = must(this, ".length", HTMLElement);
    count.textContent = left < 0 ? `${-left} over the limit of ${maxLength}` : left < 400 ? `${left} left` : "";
    count.classList.toggle("over", left < 0);
    this.#field.style.height = "auto";
    this.#field.style.height = `${this.#field.scrollHeight}px`;
  }

  /** @param {Event} event */
  #input(event) {
    const end = this.#field.selectionStart;
    const colon = event instanceof InputEvent && event.data === ":";
    // Picking a handle adds a space. A colon typed next replaces that space, to complete a hand's name.
    if (colon && this.#picked && this.#field.value.slice(0, end).endsWith(`${this.#picked}:`)) {
      this.#field.setRangeText(":", end - 2, end, "end");
    }
    this.#note.replaceChildren();
    this.#changed();
    this.#suggest();
  }

  #suggest() {
    if (document.activeElement !== this.#field) return;
    const before = this.#field.value.slice(0, this.#field.selectionStart);
    const { typed, choices } = complete(before, () => directory(() => this.#suggest()));
    this.#typed = typed;
    this.#choices.show(choices);
  }

  /** @param {string} tag */
  #insert(tag) {
    const end = this.#field.selectionStart;
    this.#field.setRangeText(tag, end - this.#typed.length, end, "end");
    this.#picked = tag;
    this.#choices.show([]);
    this.#changed();
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    if (composing(event)) return;
    // If the name is already fully typed, Enter sends the message instead of picking the name.
    const whole = event.key === "Enter" && this.#choices.current?.value === `${this.#typed} `;
    if (!whole && this.#choices.handleKey(event)) return;
    if (event.key === "Enter" && !event.shiftKey && (hasKeyboard() || event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      this.#send();
    } else if (event.key === "Escape" && (this.#choices.current || this.#reply)) {
      event.preventDefault();
      if (this.#choices.current) this.#choices.show([]);
      else this.#stopReplying();
    } else if (["ArrowLeft", "ArrowRight", "Home", "End"].includes(event.key)) {
      this.#choices.show([]);
    }
  }

  /** @param {KeyboardEvent} event */
  #needsKey(event) {
    if (event.key !== "Enter" || composing(event)) return;
    event.preventDefault();
    this.#field.focus();
    if (hasKeyboard()) this.#send();
  }

  /** @param {MouseEvent} event */
  #clicked(event) {
    const asked = closestTarget(event, "[data-reply]");
    const source = closestTarget(event, "[data-make-task]");
    if (asked) this.#startReply(asked);
    else if (source) this.#startTask(Number(source.dataset.makeTask));
    else if (closestTarget(event, "[data-as-task]")) this.#toggleTask();
    else if (closestTarget(event, "[data-send]")) this.#send();
    else if (closestTarget(event, "[data-unreply]")) this.#stopReplying();
    else return;
    this.#field.focus();
  }

  /** @param {HTMLElement} source */
  #startReply({ dataset: { reply, aim = "", label } }) {
    const text = untagged(this.#field.value, this.#reply);
    const tag = tagFor(text, aim);
    this.#set(tag + text, { seq: Number(reply), tag }, label);
  }

  #toggleTask() {
    this.#task = !this.#task;
    this.#changed();
  }

  /**
   * Starts a task that replies to a message, and quotes it under whatever is typed. It tags nobody.
   * @param {number} seq
   */
  async #startTask(seq) {
    const quote = await quoteOf(seq).catch((error) => {
      this.#note.replaceChildren(`The message could not be quoted. ${describeProblem(toApiError(error).problem)}`);
    });
    if (!quote || !this.isConnected) return;
    const typed = untagged(this.#field.value, this.#reply);
    const quoted = typed.includes(quote.text);
    this.#task = true;
    this.#quote = quote;
    this.#set(quoted ? typed : `${typed}\n\n${quote.text}`, { seq });
    this.#fetchChip();
    const caret = quoted ? 0 : typed.length;
    this.#field.setSelectionRange(caret, caret);
  }

  #stopReplying() {
    this.#set(untagged(this.#field.value, this.#reply));
  }

  /**
   * @param {import("./outbox.js").Post["leave"]} [leave]
   * @param {string} [instead] the name of another channel or thread to post in
   */
  #send(leave, instead) {
    const body = this.#field.value;
    const files = this.#files;
    if (!body.trim() && !files) return;
    if (this.#tray.obstacle) return this.#note.replaceChildren(`Not sent: ${this.#tray.obstacle}`);
    if ([...body].length > maxLength) {
      return this.#note.replaceChildren("Not sent: it is too long. Split it, or attach it as a file.");
    }
    const task = this.#task ? { task: true, needs: this.#needs.value.trim() } : undefined;
    if (task && !parseNeeds(task.needs)) {
      return this.#note.replaceChildren("Not sent: name the tasks that it needs by their numbers, as in 12, 14.");
    }
    const { to = "", label = "" } = this.#room;
    const where = instead ? { channel: instead, label: labelOf(instead) } : { channel: to, label };
    this.#sent = send({ ...where, body, files, reply: this.#reply, ...task, leave });
    endDraft(this.#draftKey, (/** @type {Typed} */ origin) => {
      const allFiles = (origin.files ?? []).every(({ key }) => files?.some((file) => file.key === key));
      return allFiles && body.includes(origin.body.trim());
    });
    this.#tray.files = [];
    this.#task = false;
    this.#needs.value = "";
    this.#set("");
    this.#choices.show([]);
    this.#note.replaceChildren();
    if (instead) go(`/c/${instead}`, "replace");
    else must(document, "ab-transcript", Transcript).toOwnPost();
  }

  #showOutbox() {
    const waiting = entries().filter(forComposer);
    // A refused post returns to the composer for editing, but only in the tab that sent it and only if that is empty.
    const refused = waiting.find((entry) => entry.problem && entry.key === this.#sent);
    if (refused && !this.#field.value && !this.#reply && !this.#task && !this.#files) return this.#restore(refused);
    listUnsent(must(this, ".outbox", HTMLElement), waiting, (entry) => ({
      actions: entry.problem ? [button("Edit", () => this.#restore(entry))] : [],
    }));
  }

  /** @param {import("./outbox.js").Entry} entry */
  #restore(entry) {
    const { body, reply, task = false, needs, files = [], problem, leave } = entry;
    this.#tray.files = [...markRefused(files, problem), ...this.#tray.files];
    this.#task ||= task;
    this.#needs.value = [needs, this.#needs.value].filter(Boolean).join(", ");
    this.#set([body, untagged(this.#field.value, this.#reply)].filter(Boolean).join("\n"), reply);
    this.#fetchChip();
    const { label } = this.#room;
    if (problem?.code === "near_name") {
      this.#note.replaceChildren(
        `Not sent: there is no ${label}, but there is a name much like it.`,
        ...(problem.suggestions ?? []).map((name) => button(`Post in ${labelOf(name)}`, () => this.#send(leave, name))),
        button(`Create ${label}`, () => this.#send({ ...leave, create: true })),
      );
    } else if (problem) {
      this.#note.replaceChildren(`Not sent. ${describeProblem(problem)}`);
      if (problem.code === "looks_like_secret")
        this.#note.append(button("Send anyway", () => this.#send({ ...leave, allowSecret: true })));
    }
    discard(entry);
  }
}

/** @param {string} name */
const labelOf = (name) => (name.startsWith("@") ? name : `#${name}`);
