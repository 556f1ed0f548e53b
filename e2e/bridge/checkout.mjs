import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { binary, cleanEnv, startBoard } from "../support/server.mjs";

/** Starts a board, and makes a repository `shop` beside it with a home of its own. */
export async function checkout(t) {
  const board = await startBoard();
  const endings = [];
  t.after(async () => {
    for (const end of endings) await end();
    await board.close();
  });
  const cwd = join(board.home, "shop");
  const env = cleanEnv(join(board.home, "home"), { ABOARD_HOOK_TIMEOUT: "1m" });
  mkdirSync(join(cwd, ".git"), { recursive: true });
  const setup = (client, dir = cwd) =>
    execFileSync(binary(), ["setup", client, "--url", board.url, "--key", board.key], { cwd: dir, env });
  return { board, cwd, env, setup, owner: await board.owner(), atEnd: (end) => endings.push(end) };
}

/** Polls until the probe returns a truthy value, and returns it. */
export async function until(probe) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(25)) {
    const found = await probe();
    if (found) return found;
  }
  throw new Error(`gave up waiting for ${probe}`);
}

/** An actor as the owner sees it. */
export async function actor(owner, handle) {
  return (await owner.call("GET", "/v1/actors")).actors.find((one) => one.handle === handle);
}
