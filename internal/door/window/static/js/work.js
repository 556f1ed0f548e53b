// Tells the board when all the done tasks on the Work page have been on screen in a visible tab.

import { call } from "./api.js";
import { all, throttle } from "./dom.js";
import { mostlyIn } from "./seen.js";

/** @type {Set<string | undefined>} The closing replies of the tasks that have been on screen. */
const seen = new Set();
/** Where the person's mark belongs, and where the board is known to have it. */
let wanted = 0;
let reported = 0;

const report = throttle(250, async () => {
  const upTo = wanted;
  if (upTo <= reported) return;
  try {
    await call("POST /v1/tasks/seen", { upTo });
    reported = upTo;
  } catch {
    // The next patch of any view tries again.
  }
});

function measure() {
  const view = document.querySelector("#work")?.getBoundingClientRect();
  if (view && !document.hidden && !document.body.matches(".drawer")) {
    const rows = all(document, "#done [data-done-in]");
    for (const row of rows) if (mostlyIn(view, row)) seen.add(row.dataset.doneIn);
    const upTo = Number(document.querySelector("#done")?.getAttribute("data-up-to") ?? 0);
    if (rows.every((row) => seen.has(row.dataset.doneIn))) wanted = Math.max(wanted, upTo);
  }
  if (wanted > reported) report();
}

export function startWork() {
  const check = () => requestAnimationFrame(measure);
  // A click may have closed the drawer that covered the page.
  for (const name of ["view", "scroll", "visibilitychange", "click"]) document.addEventListener(name, check, true);
  addEventListener("resize", check);
}
