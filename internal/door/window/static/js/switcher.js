// The quick switcher: any channel, thread, crewmate or page by a few letters.

import { directory, self } from "./api.js";
import { all, closestTarget, must } from "./dom.js";
import { composing, Listbox, matching } from "./listbox.js";
import { go } from "./view.js";

/**
 * @param {string} typed
 * @param {import("./api.js").Directory} known
 */
function destinations(typed, { actors, channels }) {
  const links = all(document, "[data-jump]").sort((a, b) => Number(b.matches(".waits")) - Number(a.matches(".waits")));
  const choices = [
    ...links.map((link) => ({ value: link.getAttribute("href") ?? "", label: link.dataset.jump ?? "" })),
    ...channels.map(({ name, topic }) => ({ value: `/c/${name}`, label: `#${name}`, note: topic })),
    ...actors
      .filter(({ handle }) => handle !== self.handle)
      .map(({ handle, hands }) => ({ value: `/c/@${handle}`, label: `@${handle}`, note: hands[0]?.status?.text })),
  ];
  const found = matching([...new Map(choices.map((choice) => [choice.label, choice])).values()], typed);
  if (typed) found.push({ value: `/search?q=${encodeURIComponent(typed)}`, label: `Search for “${typed}”` });
  return found;
}

export function startSwitcher() {
  const dialog = must(document, "#switcher", HTMLDialogElement);
  const field = must(dialog, "input", HTMLInputElement);
  const list = new Listbox(field, must(dialog, "[role=listbox]", HTMLElement), ({ value }) => {
    dialog.close();
    go(value);
  });
  const suggest = () => list.show(destinations(field.value.trim(), directory(suggest)));
  const open = () => {
    field.value = "";
    list.show([]);
    dialog.showModal();
    suggest();
  };
  field.addEventListener("input", suggest);
  field.addEventListener("keydown", (event) => composing(event) || list.handleKey(event));
  document.addEventListener("click", (event) => closestTarget(event, "[data-switcher]") && open());
}
