import { setTimeout as sleep } from "node:timers/promises";

/** This bounds every wait. A test that passes never reaches it. */
const timeout = 150_000;

/** Polls until the probe returns a truthy value, and returns it. */
export async function until(what, probe) {
  for (const deadline = Date.now() + timeout; Date.now() < deadline; await sleep(50)) {
    const found = await probe();
    if (found) return found;
  }
  throw new Error(`gave up waiting for ${what}`);
}
