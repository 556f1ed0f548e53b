// The settings that belong to a browser rather than to a person.

import { must } from "./dom.js";
import { canNotify, notificationsOn, setNotifications } from "./notifications.js";

export class Preferences extends HTMLElement {
  connectedCallback() {
    const theme = must(this, "select", HTMLSelectElement);
    theme.value = localStorage.getItem("aboard:theme") ?? "system";
    theme.onchange = () => {
      localStorage.setItem("aboard:theme", theme.value);
      document.documentElement.dataset.theme = theme.value;
    };

    const checkbox = must(this, "input", HTMLInputElement);
    const note = must(this, "output", HTMLElement);
    checkbox.checked = notificationsOn();
    checkbox.disabled = !canNotify();
    if (!canNotify()) note.textContent = "This browser offers none here. They need a desktop, and https or localhost.";
    checkbox.onchange = async () => {
      const wanted = checkbox.checked;
      await setNotifications(wanted);
      checkbox.checked = notificationsOn();
      note.textContent =
        wanted && !checkbox.checked ? "The browser refused. Allow notifications in its settings for this site." : "";
    };
  }
}
