// Desktop notifications, for a word or a flag that comes while no tab is visible.

import { self } from "./api.js";
import { hasKeyboard } from "./dom.js";
import { listen } from "./live.js";
import { go } from "./view.js";

const setting = "aboard:knock";
const watching = `aboard:watching:${self.actor}`;

export const canNotify = () => "Notification" in window && isSecureContext && hasKeyboard();
export const notificationsOn = () =>
  canNotify() && Notification.permission === "granted" && localStorage.getItem(setting) === "on";

/** @param {boolean} on */
export async function setNotifications(on) {
  if (on) await Notification.requestPermission();
  localStorage.setItem(setting, on ? "on" : "off");
}

/** @param {import("./api.js").Message} message */
async function notify({ seq, from, channel, body, flagged }) {
  const { held = [] } = await navigator.locks.query();
  if (held.some((lock) => lock.name === watching)) return;
  const where = channel.startsWith("@") ? "" : ` in #${channel}`;
  const title = flagged ? `${from} is blocked${where}` : from + where;
  const note = new Notification(title, { body: body?.slice(0, 200), tag: `${self.board}:${seq}` });
  note.onclick = () => {
    focus();
    go(`/m/${seq}`);
    note.close();
  };
}

export function startNotifications() {
  if (!canNotify()) return;
  // Every visible tab holds a shared lock. The tab that reads the stream notifies only if none does.
  let hiding = Promise.withResolvers();
  const watch = () => {
    hiding.resolve(null);
    hiding = Promise.withResolvers();
    const { promise } = hiding;
    if (!document.hidden) navigator.locks.request(watching, { mode: "shared" }, () => promise);
  };
  watch();
  document.addEventListener("visibilitychange", watch);

  listen(({ name, data }, first) => {
    const message = data?.message;
    if (!first || name !== "message.created" || !message || !notificationsOn()) return;
    if (data.addressed || (message.flagged && message.from !== self.handle)) notify(message);
  });
}
