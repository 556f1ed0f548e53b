// Autocompletion of @handle, #channel and :hand in the composer.

import { self } from "./api.js";
import { matching } from "./listbox.js";

const partial = /(?<![\p{L}\p{N}@/\\_.#-])(?:#([a-z0-9-]*)|@([a-z0-9-]*)(?::([a-z0-9-]*))?)$/iu;

/**
 * An actor's hands, less the one that keeps it on call, which is no session.
 * @param {import("./api.js").Actor} [actor]
 */
const sessions = (actor) => actor?.hands.filter((hand) => !hand.onCall) ?? [];

/** @param {import("./api.js").Actor} actor */
const willHear = ({ live, onCall }) => Number(live || Boolean(onCall));

/**
 * @param {import("./api.js").Actor} actor
 * @returns {import("./listbox.js").Choice}
 */
function crewmate(actor) {
  const { handle, live, onCall, kind } = actor;
  const hands = sessions(actor);
  const several = hands.length > 1;
  return {
    value: `@${handle} `,
    label: `@${handle}`,
    live,
    onCall,
    count: several ? `${hands.length} hands` : "",
    note: several ? "type : to pick one" : (hands[0]?.status?.text ?? (kind === "person" ? "person" : "")),
  };
}

/**
 * @param {string} before the text up to the caret
 * @param {() => import("./api.js").Directory} directory
 * @returns {{typed: string, choices: import("./listbox.js").Choice[]}} a choice replaces what was typed
 */
export function complete(before, directory) {
  const [typed = "", channel, handle, hand] = partial.exec(before) ?? [];
  // "#12" is an issue number. Offer nothing, so that the Enter after it sends the message.
  if (!typed || /^#\d+$/.test(typed)) return { typed, choices: [] };
  const { actors, channels } = directory();
  if (channel !== undefined) {
    const choices = channels.map(({ name, topic }) => ({ value: `#${name} `, label: `#${name}`, note: topic }));
    return { typed, choices: matching(choices, channel) };
  }
  if (hand !== undefined) {
    const actor = actors.find((candidate) => candidate.handle === handle?.toLowerCase());
    const choices = sessions(actor).map(({ name, live, status }) => ({
      value: `@${actor?.handle}:${name} `,
      label: `:${name}`,
      note: status?.text,
      live,
    }));
    return { typed, choices: matching(choices, hand) };
  }
  const choices = actors
    .filter((actor) => actor.handle !== self.handle)
    .sort((a, b) => willHear(b) - willHear(a))
    .map(crewmate);
  if (actors.some((actor) => actor.lead)) choices.push({ value: "@lead ", label: "@lead", note: "the board's leads" });
  choices.push({ value: "@everyone ", label: "@everyone", note: "the whole channel" });
  return { typed, choices: matching(choices, handle ?? "") };
}
