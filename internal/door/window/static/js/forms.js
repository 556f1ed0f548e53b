// Forms and buttons that call the API, declared in the markup:
//
//   data-api      the route, as in "POST /v1/agents"
//   data-body     JSON to send; a form adds its fields
//   data-confirm  a question to ask first
//   data-ends     has that question list what a dry run of the call would end
//   data-option   the question that it answers; only one of its options can be sent
//   data-then     a further route to call, filled from the answer
//   data-reveal   the id of a template to show, filled from the answer
//   data-done     a note to show, filled from the answer
//   data-goto     where to go next; otherwise the view is refreshed
//
// An empty field is left out unless it has data-empty. Checkboxes with a value
// make a list, and one without makes a boolean. A field with data-json holds an
// object whose members are sent. A button with data-download saves what a GET of
// that path gives, as the file data-name.

import { ApiError, call, request, toApiError } from "./api.js";
import { stoppedByConflict } from "./conflict.js";
import { confirmed, fill, reveal, toast } from "./dialogs.js";
import { all, button, closestTarget, make, randomKey } from "./dom.js";
import { draftId, dropFormDraft } from "./formdrafts.js";
import { entries } from "./outbox.js";
import { describeProblem, fieldAtFault } from "./problems.js";
import { forgetAll } from "./store.js";
import { go, refresh, withoutRefresh } from "./view.js";

/** @type {WeakSet<Element>} */
const busy = new WeakSet();
/** @type {Map<string, string>} The idempotency key of each call that has not succeeded yet. */
const keys = new Map();

/** @param {HTMLFormElement} form */
function fields(form) {
  /** @type {Record<string, unknown>} */
  const body = {};
  for (const field of form.elements) {
    if (
      !(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement || field instanceof HTMLSelectElement)
    )
      continue;
    const { name, value } = field;
    if ("json" in field.dataset) Object.assign(body, JSON.parse(value));
    else if (field instanceof HTMLInputElement && field.type === "checkbox") {
      body[name] = field.hasAttribute("value") ? new FormData(form).getAll(name) : field.checked;
    } else if (name && (value || "empty" in field.dataset)) body[name] = value;
  }
  return body;
}

/**
 * Says why a call failed: in its form if that is still on screen, and otherwise in a toast.
 * @param {HTMLElement} source
 * @param {import("./api.js").Problem} problem
 */
function showProblem(source, problem) {
  const form = source instanceof HTMLFormElement ? source : null;
  if (source.dataset.option && problem.code === "conflict") return toast("That question has been answered already.");
  if (!form?.isConnected) return toast(`${form ? "Not saved. " : ""}${describeProblem(problem, form)}`);
  const note = make("p", { class: "problem", role: "alert", "data-local": "" }, describeProblem(problem, form));
  const field = fieldAtFault(problem, form) ?? form.querySelector("[name=handle], [name=name]");
  for (const name of [problem.suggestion ?? [], problem.suggestions ?? []].flat()) {
    if (!(field instanceof HTMLInputElement) || name.startsWith("@")) continue;
    note.append(
      button(`Use ${name}`, () => {
        field.value = name;
        field.dispatchEvent(new Event("input", { bubbles: true }));
        note.remove();
        field.focus();
      }),
    );
  }
  form.append(note);
}

/** @param {HTMLElement} source */
const bodyOf = (source) => ({
  ...JSON.parse(source.dataset.body ?? "{}"),
  ...(source instanceof HTMLFormElement && fields(source)),
});

/**
 * @param {string} route
 * @param {object} body
 * @param {string} [key]
 */
const callWith = (route, body, key) => call(route, route.startsWith("DELETE") ? undefined : body, key);

/**
 * @param {HTMLElement} source
 * @returns {Promise<boolean>} whether the person wants to go on
 */
async function confirmAction(source) {
  const { api = "", confirm, ends } = source.dataset;
  if (!confirm) return true;
  const verb = (source.querySelector("button:not([type=button])") ?? source).textContent?.trim();
  const dry = api.startsWith("DELETE") ? `${api}?dryRun=true` : api;
  const answer = ends === undefined ? {} : await callWith(dry, { ...bodyOf(source), dryRun: true });
  return confirmed(confirm, verb || (source.ariaLabel ?? "Yes"), answer.ends);
}

/** @param {HTMLElement} source */
async function submit(source) {
  // The view can be patched or replaced at any await, so copy the pressed element first.
  const pressed = /** @type {HTMLElement} */ (source.cloneNode());
  const { api = "", option, then, done = "", goto, reveal: id } = pressed.dataset;
  const template = id && document.getElementById(id)?.cloneNode(true);
  const from = location.href;
  const form = source instanceof HTMLFormElement ? source : null;
  form?.querySelector(".problem:not(.rival)")?.remove();
  if ((form && (await stoppedByConflict(form))) || !(await confirmAction(source))) return;

  const body = bodyOf(form ?? pressed);
  const draft = form ? draftId(form) : "";
  const intent = api + JSON.stringify(body);
  keys.set(intent, option ? `answer-${option}` : (keys.get(intent) ?? randomKey()));

  async function send() {
    const answer = await callWith(api, body, keys.get(intent));
    if (then) await call(fill(then, answer));
    keys.delete(intent);

    if (form) dropFormDraft(form, draft);
    form?.closest("details")?.removeAttribute("open");
    if (template instanceof HTMLTemplateElement) reveal(template, answer);
    const notes = [
      fill(done, answer),
      ...(answer.warnings ?? []).map((/** @type {any} */ warning) => describeProblem(warning)),
    ];
    if (notes.join("")) toast(notes.join(" ").trim());
    await (goto && location.href === from ? go(fill(goto, answer)) : refresh("all"));
  }
  await (goto && api.startsWith("DELETE") ? withoutRefresh(send) : send());
}

async function signOut() {
  const { length } = entries();
  const unsent = length === 1 ? "A message has" : `${length} messages have`;
  if (length && !(await confirmed(`${unsent} not been sent. Signing out discards what is unsent.`, "Sign out"))) return;
  await withoutRefresh(async () => {
    await call("POST /v1/auth/logout");
    forgetAll();
    location.assign("/signin");
  });
}

/**
 * Downloads with fetch, because a plain link cannot send the header that selects the board.
 * @param {HTMLElement} source
 */
async function download({ dataset: { download: path = "", name = "" } }) {
  toast("Preparing the file…");
  const response = await request(path, { signal: null });
  if (!response.ok) throw new ApiError(response.status, await response.json());
  const href = URL.createObjectURL(await response.blob());
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @param {HTMLElement} source
 * @param {(source: HTMLElement) => Promise<void>} work
 */
async function once(source, work) {
  const { option } = source.dataset;
  const siblings = () => (option ? all(document, `[data-option="${option}"]`) : []);
  if (busy.has(source)) return;
  busy.add(source);
  for (const sibling of siblings()) sibling.toggleAttribute("disabled", true);
  try {
    await work(source);
  } catch (error) {
    for (const sibling of siblings()) sibling.removeAttribute("disabled");
    showProblem(source, toApiError(error).problem);
  }
  busy.delete(source);
}

export function startForms() {
  document.addEventListener("submit", (event) => {
    const form = closestTarget(event, "form[data-api]");
    if (!form) return;
    event.preventDefault();
    once(form, submit);
  });
  document.addEventListener("click", (event) => {
    const source = closestTarget(event, "button:is([data-api], [data-download], [data-sign-out])");
    if (!source || event.detail > 1) return;
    once(source, source.dataset.api ? submit : source.dataset.download ? download : signOut);
  });
}
