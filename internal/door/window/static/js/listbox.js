// A list of choices that is controlled by the keyboard from a text field.

import { closestTarget, make } from "./dom.js";

/** @typedef {{value: string, label: string, note?: string, count?: string, live?: boolean, onCall?: boolean}} Choice */

export class Listbox {
  /** @type {Choice[]} */
  #choices = [];
  #at = 0;

  /**
   * @param {HTMLElement} field
   * @param {HTMLElement} list
   * @param {(choice: Choice) => void} pick
   */
  constructor(field, list, pick) {
    this.field = field;
    this.list = list;
    this.pick = pick;
    list.addEventListener("mousedown", (event) => event.preventDefault());
    list.addEventListener("click", (event) => {
      const choice = this.#choices[Number(closestTarget(event, "[role=option]")?.dataset.at)];
      if (choice) pick(choice);
    });
  }

  get current() {
    return this.#choices[this.#at];
  }

  /** @param {Choice[]} choices an empty array closes the list */
  show(choices) {
    const kept = this.#at > 0 ? this.current?.value : undefined;
    this.#choices = choices;
    this.list.hidden = !choices.length;
    this.list.replaceChildren(
      ...choices.map(({ label, note, count, live, onCall }, at) =>
        make(
          "div",
          { role: "option", id: `${this.list.id}-${at}`, "data-at": String(at) },
          live === undefined ? "" : make("span", { class: live ? "dot live" : onCall ? "dot on-call" : "dot" }),
          make("b", {}, label),
          onCall ? make("span", { class: "chip" }, "on call") : "",
          count ? make("span", { class: "chip" }, count) : "",
          make("span", { class: "note" }, note ?? ""),
        ),
      ),
    );
    this.#select(
      Math.max(
        0,
        choices.findIndex((choice) => choice.value === kept),
      ),
    );
  }

  /** @param {number} at */
  #select(at) {
    this.#at = at;
    for (const [i, option] of [...this.list.children].entries()) option.setAttribute("aria-selected", String(i === at));
    const option = this.list.children[at];
    option?.scrollIntoView({ block: "nearest" });
    if (option) this.field.setAttribute("aria-activedescendant", option.id);
    else this.field.removeAttribute("aria-activedescendant");
  }

  /**
   * @param {KeyboardEvent} event
   * @returns {boolean} whether the key was for the list
   */
  handleKey(event) {
    const { current } = this;
    const { length } = this.#choices;
    if (!current || event.shiftKey || event.altKey) return false;
    if (event.key === "ArrowDown") this.#select((this.#at + 1) % length);
    else if (event.key === "ArrowUp") this.#select((this.#at + length - 1) % length);
    else if (event.key === "Enter" || event.key === "Tab") this.pick(current);
    else return false;
    event.preventDefault();
    return true;
  }
}

/**
 * The choices that contain what was typed, those that start with it first.
 * @param {Choice[]} choices
 * @param {string} typed
 */
export function matching(choices, typed) {
  const wanted = typed.toLowerCase();
  /** @param {Choice} choice */
  const rank = ({ label }) => {
    const name = label.toLowerCase().replace(/^[@#:]/, "");
    return name === wanted ? 0 : name.startsWith(wanted) ? 1 : 2;
  };
  return choices
    .filter(({ label }) => label.toLowerCase().includes(wanted))
    .sort((a, b) => rank(a) - rank(b))
    .slice(0, 8);
}

/**
 * Whether a key belongs to an input method. Safari ends the composition before
 * it sends the Enter that confirmed it, and leaves only the key code to tell by.
 * @param {KeyboardEvent} event
 */
export function composing(event) {
  return event.isComposing || event.keyCode === 229;
}
