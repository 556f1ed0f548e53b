// Small DOM helpers. They insert text only as text nodes, never as HTML.

/**
 * Finds an element that the page is known to have.
 * @template {Element} T
 * @param {ParentNode} root
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
export function must(root, selector, type) {
  const found = root.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`The page has no ${selector}`);
  return found;
}

/**
 * @param {ParentNode} root
 * @param {string} selector
 * @returns {HTMLElement[]}
 */
export function all(root, selector) {
  return [...root.querySelectorAll(selector)].filter((found) => found instanceof HTMLElement);
}

/**
 * The nearest element at or above an event's target that matches.
 * @param {Event} event
 * @param {string} selector
 */
export function closestTarget(event, selector) {
  const found = event.target instanceof Element ? event.target.closest(selector) : null;
  return found instanceof HTMLElement ? found : null;
}

/**
 * Makes an element.
 * @param {string} tag
 * @param {Record<string, string>} attributes
 * @param {...(Node | string)} children
 */
export function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/**
 * @param {string} label
 * @param {() => void} action
 */
export function button(label, action) {
  const element = make("button", { type: "button", class: "button small" }, label);
  element.addEventListener("click", action);
  return element;
}

/** A random key. crypto.randomUUID is missing from pages on plain HTTP. */
export function randomKey() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

/** @param {number} ms */
export function sleep(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/**
 * Returns a function that runs work at once, but never concurrently, nor again within the interval.
 * Calls made meanwhile are coalesced into one further run.
 * @param {number} interval in milliseconds
 * @param {() => Promise<unknown>} work
 */
export function throttle(interval, work) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    try {
      while (wanted) {
        wanted = false;
        await work();
        await sleep(interval);
      }
    } finally {
      running = false;
    }
  };
}

/** Whether the device probably has a physical keyboard, rather than an on-screen one. */
export function hasKeyboard() {
  return !matchMedia("(pointer: coarse)").matches;
}
