// Written by `aboard setup`, which updates it. Delete this line to keep your own edits.
//
// OpenCode tells only the plugins of its terminal which chat is on screen. This one passes that to plugins/aboard.js.

/**
 * @typedef {object} Terminal
 * @property {{ current: { name: string, params?: { sessionID?: string } } }} route
 * @property {{ path: { directory: string } }} state
 * @property {{ onDispose(end: () => void): unknown }} lifecycle
 */
export default {
  id: "aboard",
  /** @param {Terminal} terminal */
  tui: async ({ route, state, lifecycle }) => {
    const channel = new BroadcastChannel("aboard");
    const timer = setInterval(() => {
      const chat = route.current.name === "home" ? "" : route.current.params?.sessionID;
      if (chat === "" || chat?.startsWith("ses")) channel.postMessage({ chat, directory: state.path.directory });
    }, 250);
    lifecycle.onDispose(() => {
      clearInterval(timer);
      channel.close();
    });
  },
};
