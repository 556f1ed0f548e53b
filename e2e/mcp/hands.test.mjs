import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { startBoard } from "../support/server.mjs";
import { clients, connect } from "./clients.mjs";

const bodies = (words = []) => words.map((word) => word.body);

for (const kind of clients) {
  describe(kind.name, { timeout: 120_000 }, () => {
    let board, owner;
    let agents = 0;
    before(async () => {
      board = await startBoard();
      owner = await board.owner();
    });
    after(() => board?.close());

    /** Boards an agent that has dealt with its welcome, and connects two hands of it. */
    async function twoHands(t) {
      const handle = `claude-shop${++agents}`;
      const agent = await board.join(handle);
      await agent.call("POST", "/v1/inbox", { ack: true });
      return [handle, await connect(t, kind, board, agent.token), await connect(t, kind, board, agent.token)];
    }

    /** A pending wait is what makes an agent live, so this tells when one has begun or ended. */
    async function until(handle, live) {
      for (let tries = 0; tries < 1000; tries++, await sleep(20)) {
        const { actors } = await owner.call("GET", "/v1/actors");
        if (actors.find((actor) => actor.handle === handle).live === live) return;
      }
      assert.fail(`${handle} never became ${live ? "live" : "idle"}`);
    }

    test("a hand that is refused a key learns who has it, and is woken by the handover", async (t) => {
      const [handle, first, second] = await twoHands(t);
      assert.notEqual(first.name, second.name);

      await first.call("set_status", { text: "Writing the migration", holds: ["migration-028"] });
      const refusal = await second.attempt("set_status", { holds: ["migration-028"] });
      assert.deepEqual([refusal.refused, refusal.code], [true, "held"]);
      const [{ key, by, hand }] = refusal.conflicts;
      assert.deepEqual([key, by, hand], ["migration-028", handle, first.name]);

      const waiting = second.call("inbox", { wait: 50, ack: true });
      await until(handle, true);
      await first.call("set_status", { clear: true });
      const freed = await waiting;
      assert.deepEqual([freed.items, freed.since.steps.at(-1).kind], [undefined, "freed"]);

      await until(handle, false);
      const waitingAgain = second.call("inbox", { wait: 50, ack: true });
      await until(handle, true);
      const body = `@${handle}:${second.name} migration-028 is yours`;
      await first.call("post", { channel: "general", body });
      const { items, waiting: left } = await waitingAgain;
      assert.deepEqual(bodies(items), [body]);
      assert.deepEqual([items[0].for, items[0].hand, left], ["you", first.name, 0]);
      const { status } = await second.call("set_status", { holds: ["migration-028"] });
      assert.deepEqual(status.holds, ["migration-028"]);
    });

    test("the client is given the habits, the tools and a map, on a protocol that can name its hand", async (t) => {
      const [handle, { client, transport, map }] = await twoHands(t);
      assert.match(client.getInstructions(), /directory/);
      const names = (await client.listTools()).tools.map((tool) => tool.name);
      for (const name of ["whoami", "directory", "read", "post", "dm", "inbox", "set_status", "follow", "retract"]) {
        assert.ok(names.includes(name), name);
      }
      assert.ok(map.channels.includes(handle.replace("claude-", "")));
      assert.equal(transport.protocolVersion >= "2026-07-28", kind.sessionless === true);
      assert.equal(transport.sessionId === undefined, kind.sessionless === true);
    });

    test("a wait that the client gives up on swallows nothing", async (t) => {
      const [handle, hand] = await twoHands(t);
      const cancel = new AbortController();
      const waiting = hand.call("inbox", { wait: 50, ack: true }, { signal: cancel.signal });
      await until(handle, true);
      cancel.abort();
      await assert.rejects(waiting);
      await until(handle, false);

      await owner.call("POST", "/v1/dm", { to: handle, body: "Still there?" });
      const answer = await hand.call("whoami");
      assert.deepEqual([bodies(answer.since.addressed), answer.waiting], [["Still there?"], 1]);
    });

    test("a connection keeps its hand, its hold and its place across a restart", async (t) => {
      const [handle, first, second] = await twoHands(t);
      await first.call("set_status", { holds: ["release"] });
      await owner.call("POST", "/v1/dm", { to: handle, body: "Told before" });
      await first.call("whoami");
      await owner.call("POST", "/v1/dm", { to: handle, body: "Not told yet" });

      await board.restart("SIGKILL");

      const answer = await first.call("whoami");
      assert.deepEqual([answer.hand.name, bodies(answer.since.addressed)], [first.name, ["Not told yet"]]);
      assert.equal((await second.attempt("set_status", { holds: ["release"] })).conflicts[0].hand, first.name);
    });

    test("a token that is not the board's cannot connect", async (t) => {
      await assert.rejects(connect(t, kind, board, `ab_${"0".repeat(32)}`), /401|unauthorized/i);
    });
  });
}
