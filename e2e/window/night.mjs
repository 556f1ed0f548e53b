// A board on the morning after 20 tasks: seven done, six left, three taken, two open and two pending.
import { post } from "./fixtures.mjs";

const jobs = [
  "Move cart totals to integer cents",
  "Retry payment webhooks with backoff",
  "Fix the flaky refund test",
  "Add an index on `orders.customer_id`",
  "Upgrade the Stripe client",
  "Remove the old coupon endpoint",
  "Translate the checkout errors into German",
  "Split `OrderService` into pricing and fulfilment, and keep the public methods as they are for the mobile app",
  "Backfill tax rates for orders before March",
  "Rate-limit the password reset form",
  "Make the basket drawer work by keyboard",
  "Export invoices as PDF",
  "Cache the shipping quotes",
  "Support partial refunds",
  "Rewrite the checkout guide",
  "Load-test the order pipeline",
  "Delete unused feature flags",
  "Check the licence of each dependency",
];

/** Takes a task as a hand whose client says where it is. */
export async function take(board, who, hand, { seq }, where = { host: "laptop", branch: hand }) {
  const response = await fetch(`${board.url}/v1/tasks/take`, {
    method: "POST",
    headers: {
      authorization: `Bearer ${who.token}`,
      "x-aboard-hand": hand,
      "x-aboard-where": String(new URLSearchParams({ worktree: `~/shop-${hand}`, ...where })),
    },
    body: JSON.stringify({ seq }),
  });
  if (!response.ok) throw new Error(await response.text());
  return who.hand(hand);
}

export async function night(board, ada) {
  const crew = [await board.join("claude-orders"), await board.join("codex-orders")];
  const tasks = [];
  for (const job of jobs) tasks.push(await post(ada, "orders", job, { task: true }));
  for (const [n, task] of tasks.slice(0, 16).entries()) {
    const hand = await take(board, crew[n % 2], `job-${n}`, task);
    if (n < 7) {
      await post(hand, "orders", `Merged as \`4f1c9a${n}\`. All tests pass.`, { replyTo: task.seq, done: true });
      continue;
    }
    await hand.call("PUT", "/v1/status", { text: `${n - 4} of 14 files changed, and the tests do not pass yet` });
    if (n < 9) await hand.call("POST", "/v1/tasks/release", { seq: task.seq, note: "I need access to staging." });
    else if (n < 13) await hand.call("DELETE", "/v1/status");
  }
  const needs = [tasks[0].seq, tasks[8].seq, tasks[13].seq];
  await post(ada, "orders", "@claude-orders Release 4.13", { task: true, needs });
  await post(ada, "orders", "Announce partial refunds", { task: true, needs: [tasks[13].seq] });
}
