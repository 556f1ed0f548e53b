// Moves between views and keeps the one on screen current. Every view is a page
// that the server renders; this fetches it, so that the stream stays open.

import { parse, request, self } from "./api.js";
import { toast } from "./dialogs.js";
import { all, closestTarget, hasKeyboard, must, throttle } from "./dom.js";
import { listen } from "./live.js";
import { morph } from "./morph.js";
import { localise } from "./time.js";

/** The parts of the page that surround every view. */
const frame = ["#sidebar", "#notices"];
const retryAfter = 5000;
/** Events that change no view but those marked data-live. */
const frequentEvents = ["message.created", "status", "presence", "read"];

/** Counts navigations, so that a response for a view that was left is dropped. */
let navigation = 0;
let navigating = false;
/** The address of the view on screen, or of the one being loaded. */
let showing = "";
/** The address of the view on screen, or "" if none could be fetched. */
let onScreen = "";
/** Counts fetches of this view, so that a slow answer cannot undo a later one. */
let lastFetched = 0;
let lastShown = 0;
/** @type {Set<Promise<unknown>>} Refreshes that the server has not answered yet. */
const refreshing = new Set();
/** Whether withoutRefresh is running. */
let leaving = false;

/** @param {ParentNode} root */
const app = (root = document) => must(root, "#app", HTMLElement);

/**
 * @param {string} url
 * @param {"all" | "live" | "frame"} part how much the server need render
 */
async function fetchView(url, part) {
  const response = await request(url, { headers: { "X-Aboard-Part": part } });
  const page = await parse(response);
  // Nobody is signed in now, or someone else is.
  if (new URL(response.url).pathname === "/signin") location.reload();
  if (!page.getElementById("app")) throw new Error(`No view at ${url}`);
  localise(page);
  return { page, url: response.url, failed: response.status === 429 || response.status >= 500 };
}

/**
 * A person on several boards gets the board in each address, and a new tab opens on the last one used.
 * @param {string} href
 */
function onBoard(href) {
  const url = new URL(href, location.href);
  if (document.body.hasAttribute("data-several")) {
    url.searchParams.set("board", self.board);
    // biome-ignore lint/suspicious/noDocumentCookie: cookieStore is missing from pages on plain HTTP.
    document.cookie = `aboard_board=${self.board}; Path=/; SameSite=Lax; Max-Age=2592000`;
  }
  return url;
}

const address = () => location.pathname + location.search;
const sheet = () => document.querySelector(".sheet");

/** @type {WeakSet<Element>} */
const folded = new WeakSet();

function painted() {
  onScreen = address();
  showing = onScreen;
  // What is marked data-fold starts closed on a narrow screen.
  for (const details of all(document, "details[data-fold]")) {
    if (!folded.has(details) && matchMedia("(max-width: 760px)").matches) details.removeAttribute("open");
    folded.add(details);
  }
  document.dispatchEvent(new Event("view"));
}

function arrived() {
  sheet()?.scrollTo(0, history.state?.scrolled ?? 0);
  all(document, "[data-focus]")
    .find(() => hasKeyboard())
    ?.focus({ preventScroll: true });
  painted();
}

/** Reports a failed navigation. After Back or Forward the URL has already changed, so the old view is replaced. */
function unreachable() {
  if (address() === onScreen) return toast("The board cannot be reached.");
  const content = document.importNode(must(document, "#unreachable", HTMLTemplateElement).content, true);
  must(document, "#main", HTMLElement).replaceWith(content);
  for (const link of all(document, "#sidebar .places [aria-current]")) link.removeAttribute("aria-current");
  document.title = "Not connected · aboard";
  onScreen = "";
  document.dispatchEvent(new Event("view"));
  setTimeout(catchUp, retryAfter);
}

/**
 * @param {string} href
 * @param {"push" | "replace"} [how]
 * @param {boolean} [inPlace] patches the view, so that focus stays where it is
 */
export async function go(href, how = "push", inPlace = false) {
  const mine = ++navigation;
  navigating = true;
  if (how === "replace") showing = address();
  const view = await fetchView(href, "all").catch(() => null);
  if (mine !== navigation) return;
  navigating = false;
  if (!view) return unreachable();
  const url = onBoard(view.url);
  if (view.page.body.dataset.assets !== document.body.dataset.assets) return location.assign(url);
  if (how === "push" && url.href !== location.href) {
    history.replaceState({ scrolled: sheet()?.scrollTop }, "");
    history.pushState(null, "", url);
  } else {
    history.replaceState(history.state, "", url);
  }

  document.title = view.page.title;
  document.body.classList.remove("drawer");
  if (inPlace && url.pathname === new URL(href).pathname) {
    paint(view.page, [...frame, "#main"]);
    painted();
  } else {
    must(document, "#main", HTMLElement).replaceWith(must(view.page, "#main", HTMLElement));
    paint(view.page, frame);
    must(document, "#main", HTMLElement).focus({ preventScroll: true });
    arrived();
  }
  if (due) catchUp();
}

/**
 * @param {Document} page
 * @param {string[]} parts
 */
function paint(page, parts) {
  for (const part of parts) morph(must(app(), part, HTMLElement), must(page, part, HTMLElement));
}

/** @param {ParentNode} root */
const main = (root) => must(root, "#main", HTMLElement).dataset;

/**
 * Fetches the view again and patches it in.
 * @param {"all" | "live" | "frame"} part
 * @returns {Promise<boolean>} false if the board could not be reached
 */
export async function refresh(part) {
  if (leaving) {
    invalidate("live");
    return true;
  }
  const mine = navigation;
  const fetchId = ++lastFetched;
  const fetching = fetchView(location.href, part).catch(() => null);
  refreshing.add(fetching);
  const view = await fetching;
  refreshing.delete(fetching);
  if (!view || view.failed) return false;
  if (mine !== navigation || navigating || !onScreen || (fetchId < lastShown && part !== "all")) return true;
  lastShown = fetchId;
  const { page } = view;
  const { key } = main(document);
  if (part !== "frame" && main(page).key !== key && page.querySelector(".room")) {
    // The name now belongs to another channel. Keep the reader on the one on screen, by its id.
    if (key) return go(`/c/${key}`, "replace").then(() => true);
    if (part === "live") return refresh("all");
  }
  const name = part === "frame" ? main(document).title : main(page).title;
  document.title = `${app(page).dataset.count}${name} · aboard`;
  paint(page, part === "frame" ? frame : [...frame, "#main"]);
  painted();
  return true;
}

/** @type {"" | "frame" | "live"} How much has to be fetched again. */
let due = "";

/** @param {"frame" | "live"} part */
function invalidate(part) {
  if (due !== "live") due = "live" in main(document) ? "live" : part;
}

/** Brings the view up to date, and tries again if the board cannot be reached. */
export const catchUp = throttle(300, async () => {
  if (navigating) return;
  if (!onScreen) return go(location.href, "replace");
  const part = due || "live";
  due = "";
  if (await refresh(part)) return;
  invalidate(part);
  setTimeout(() => due && catchUp(), retryAfter);
});

/**
 * Runs `work`, which signs out or deletes what the view shows, and then leaves the view. A refresh meanwhile would
 * flash "Not found", or reload the page before the work is done.
 * @param {() => Promise<void>} work
 */
export async function withoutRefresh(work) {
  leaving = true;
  try {
    await Promise.all(refreshing);
    await work();
  } finally {
    leaving = false;
    if (due) catchUp();
  }
}

/** @param {MouseEvent} event */
function follow(event) {
  const link = closestTarget(event, "a[href]");
  if (!(link instanceof HTMLAnchorElement) || event.defaultPrevented) return;
  if (event.button || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
  const board = new URL(link.href).searchParams.get("board") ?? self.board;
  if (link.origin !== location.origin || link.target || link.hash || link.hasAttribute("download")) return;
  if (board !== self.board || link.matches(".prose a:not(.channel)")) return;
  event.preventDefault();
  go(link.href);
}

/** @param {SubmitEvent} event */
function search(event) {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || form.getAttribute("method") !== "get") return;
  event.preventDefault();
  const url = new URL(form.action);
  url.search = "";
  for (const [name, value] of new FormData(form)) if (value) url.searchParams.append(name, String(value));
  // Stepping through a select's options makes one history entry, not one for each option.
  go(url.href, document.activeElement?.matches("select") ? "replace" : "push", true);
}

export function startViews() {
  history.replaceState(null, "", onBoard(location.href));
  localise(document);
  arrived();
  document.addEventListener("click", follow);
  document.addEventListener("submit", search);
  document.addEventListener("change", (event) =>
    closestTarget(event, "form[method=get] select")?.closest("form")?.requestSubmit(),
  );
  addEventListener("popstate", () => address() === showing || go(location.href, "replace"));
  addEventListener("focus", () => onBoard(location.href));
  document.addEventListener("visibilitychange", () => document.hidden || catchUp());
  // Poll, because no event reports an expired status or an agent's last request.
  setInterval(() => {
    if (document.hidden) return;
    localise(document);
    catchUp();
  }, 30_000);

  listen(({ name, data }) => {
    if (name === "signed-out" && leaving) return;
    if (name === "signed-out" || name === "reset") return location.reload();
    document.body.dataset.link = name === "offline" ? "down" : "up";
    if (name === "offline") return;
    if (name === "loop.detected") toast(`Agents seem to be going round in circles in ${data?.channel?.name}.`);
    invalidate(frequentEvents.includes(name) ? "frame" : "live");
    // A hidden tab shows only its title, which unaddressed messages and statuses do not change.
    const idle =
      name === "status" ||
      name === "presence" ||
      (name === "message.created" && !data?.addressed && !data?.message?.flagged && !data?.message?.answers);
    if (!document.hidden || !idle) catchUp();
  });
}
