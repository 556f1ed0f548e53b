// Fetches the view when a hand has waited at a prompt for long enough to need its owner. No event marks that time.

import { self } from "./api.js";
import { must } from "./dom.js";
import { listen } from "./live.js";
import { catchUp } from "./view.js";

export function startPrompts() {
  const sidebar = must(document, "#sidebar", HTMLElement).dataset;
  let timer = 0;
  document.addEventListener("view", () => {
    clearTimeout(timer);
    if (sidebar.promptIn) timer = setTimeout(catchUp, Number(sidebar.promptIn) + 1);
  });
  // A hidden tab skips other changes of status, but a wait that begins or ends can change the count in its title.
  listen(({ name, data }) => {
    if (name !== "status" || !document.hidden || data?.actor?.owner !== self.handle) return;
    if ("prompts" in sidebar || data.actor.hands.some((hand) => hand.activity === "waiting")) catchUp();
  });
}
