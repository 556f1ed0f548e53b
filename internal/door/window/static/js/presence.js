// Reports which channel this tab is showing, so that an agent that posts there learns that a person is watching.

import { call } from "./api.js";
import { randomKey, throttle } from "./dom.js";
import { listen } from "./live.js";

const tab = randomKey();
let reported = "";
let reportedAt = 0;

const report = throttle(100, async () => {
  const channel = document.hidden ? "" : (document.querySelector("ab-transcript")?.getAttribute("data-channel") ?? "");
  // The board forgets a view after 45 seconds.
  if (channel === reported && (!channel || Date.now() - reportedAt < 15_000)) return;
  try {
    await call("POST /part/view", { tab, channel });
    reported = channel;
    reportedAt = Date.now();
  } catch {
    reportedAt = 0;
  }
});

export function startPresence() {
  document.addEventListener("view", report);
  document.addEventListener("visibilitychange", report);
  setInterval(report, 5000);
  listen(({ name }) => {
    if (name !== "resync") return;
    reportedAt = 0;
    report();
  });
  addEventListener("pagehide", () => reported && call("POST /part/view", { tab, channel: "" }).catch(() => {}));
}
