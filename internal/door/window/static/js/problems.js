// Rewords the API's errors, which are written for programs, for a person at a form.

/** @type {Record<string, string>} */
const byCode = {
  unauthorized: "You are no longer signed in here.",
  stale_version: "Someone changed this just now. Save again to see both texts.",
  archived_name: "This channel is new. An earlier one of that name is among the archived channels, with its memory.",
};

/** Sentences that tell a program which call to make or which field to set. */
const advice =
  /\s+(?:The directory lists|List (?:the|its|an) |Name one by|Send its bytes|Take that out, or say|GET \/v1)[^.]*\./g;

/**
 * The field of a form that a refusal is about. A detail that is about one begins with its name.
 * @param {import("./api.js").Problem} problem
 * @param {HTMLFormElement | null} [form]
 */
export function fieldAtFault({ field, detail }, form) {
  const found = form?.querySelector(`[name="${CSS.escape(field ?? detail.split(" ")[0] ?? "")}"]`);
  return found instanceof HTMLElement ? found : null;
}

/**
 * @param {import("./api.js").Problem} problem a refusal or a warning
 * @param {HTMLFormElement | null} [form] a field is named by its label, and its data-problem replaces the detail
 */
export function describeProblem(problem, form) {
  const unknownTask = /^needs has (\d+), which is not/.exec(problem.detail);
  if (unknownTask) return `There is no task ${unknownTask[1]}. Correct the tasks that it needs.`;
  if (problem.field === "files") return "A file in it has been sent already, or was uploaded over a day ago.";
  const field = fieldAtFault(problem, form);
  const detail = field?.dataset.problem ?? byCode[problem.code] ?? problem.detail.replace(advice, "");
  const label = field?.closest("label")?.firstChild?.textContent?.replace(/\(optional\)|,.*/, "");
  const name = `${field?.getAttribute("name")} `;
  return label && detail.startsWith(name) ? `“${label.trim()}” ${detail.slice(name.length)}` : detail;
}
