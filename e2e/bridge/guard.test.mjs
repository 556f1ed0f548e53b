// The commit guard under real hook managers.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { binary } from "../support/server.mjs";
import { checkout } from "./checkout.mjs";

const managers = {
  husky: { configure: "mkdir .husky && echo 'echo own-hook' > .husky/pre-commit", install: "husky" },
  lefthook: {
    configure: "echo 'pre-commit: {commands: {own: {run: echo own-hook}}}' > lefthook.yml",
    install: "lefthook install --force",
  },
};

for (const [name, { configure, install }] of Object.entries(managers)) {
  test(`the guard outlasts the next install of ${name}`, async (t) => {
    const shop = await checkout(t);
    const PATH = join(import.meta.dirname, "../node_modules/.bin") + delimiter + shop.env.PATH;
    const sh = (script) => {
      const env = { ...shop.env, PATH, ABOARD: binary() };
      const { status, stdout, stderr } = spawnSync("sh", ["-ec", script], { cwd: shop.cwd, env, encoding: "utf8" });
      return `${stdout}${stderr}status ${status}`;
    };
    const git = "git init -q; git config user.name test; git config user.email test@example.com";
    assert.match(sh(`${git}; ${configure}; ${install}`), /status 0$/);
    shop.setup("claude");
    await (await shop.board.join("codex-shop")).call("PUT", "/v1/status", { holds: ["path:held"] });

    assert.match(sh(`"$ABOARD" guard --install; ${install}; "$ABOARD" doctor`), /^ok +guard.*status 0$/ms);
    assert.match(sh("touch held; git add held; git commit -m held"), /held: @codex-shop.*status 1$/s);
    assert.match(sh(`"$ABOARD" guard --remove; git commit -m held`), /own-hook.*status 0$/s);
  });
}
