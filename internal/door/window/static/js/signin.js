// The sign-in page. A link's code is in its fragment, which no request carries,
// and is redeemed only by a click: a mail scanner that opens the link does no harm.

import { call, toApiError } from "./api.js";
import { all, must } from "./dom.js";
import { forgetSignedOut } from "./store.js";

const problem = must(document, ".problem", HTMLElement);
const paste = must(document, "#paste", HTMLDetailsElement);
let code = "";

/** @param {"ask" | "sent" | "enter" | "confirm-address" | "confirmed"} step */
function show(step) {
  for (const section of all(document, "main > section")) section.hidden = section.id !== step;
  paste.hidden = step !== "ask" && step !== "sent";
  all(document, `#${step} :is(input, .button)`)[0]?.focus();
}

/** @param {{hash: string, search: string}} link */
function readLink({ hash, search }) {
  code = new URLSearchParams(hash.slice(1)).get("code") ?? "";
  problem.textContent = "";
  show(!code ? "ask" : new URLSearchParams(search).has("address") ? "confirm-address" : "enter");
}

/** Where the person was going when they were sent here, if that was just now and on this site. */
function destination() {
  const { next, at } = JSON.parse(localStorage.getItem("aboard:next") ?? "{}");
  localStorage.removeItem("aboard:next");
  // Prefixing the origin to a path that starts with a slash prevents an open redirect.
  return location.origin + (Date.now() - at < 3600_000 && next.startsWith("/") ? next : "/");
}

must(document, "#ask form", HTMLFormElement).onsubmit = async (event) => {
  event.preventDefault();
  const email = must(document, "#ask input", HTMLInputElement).value;
  try {
    await call("POST /v1/auth/request", { email });
    must(document, "#sent b", HTMLElement).textContent = email;
    problem.textContent = "";
    show("sent");
  } catch (error) {
    problem.textContent = toApiError(error).message;
  }
};

must(document, "#sent button", HTMLElement).onclick = () => show("ask");

/** @param {HTMLButtonElement} button */
async function redeem(button) {
  button.disabled = true;
  try {
    const { email } = await call("POST /v1/auth/verify", { code });
    if (!email) return location.replace(destination());
    must(document, "#confirmed b", HTMLElement).textContent = email;
    problem.textContent = "";
    show("confirmed");
  } catch (error) {
    const { status, message } = toApiError(error);
    problem.textContent = status === 401 ? "That link has been used or has expired. Ask for a new one." : message;
    if (status === 401) show("ask");
    button.disabled = false;
  }
}

for (const step of ["enter", "confirm-address"]) {
  const button = must(document, `#${step} button`, HTMLButtonElement);
  button.onclick = () => redeem(button);
}

// An app on an iPhone's home screen has its own cookies and no address bar, and links open in the browser.
paste.open = matchMedia("(display-mode: standalone)").matches;
must(paste, "form", HTMLFormElement).onsubmit = (event) => {
  event.preventDefault();
  const field = must(paste, "input", HTMLInputElement);
  const [, search = "", hash = ""] = /(\?address)?(#code=\w+)/.exec(field.value) ?? [];
  field.value = "";
  if (hash) readLink({ hash, search });
  else problem.textContent = "That is not a sign-in link. Copy the whole of it.";
};

const next = new URLSearchParams(location.search).get("next");
if (next) localStorage.setItem("aboard:next", JSON.stringify({ next, at: Date.now() }));
addEventListener("hashchange", () => readLink(location));
readLink(location);
addEventListener("storage", forgetSignedOut);
forgetSignedOut();
