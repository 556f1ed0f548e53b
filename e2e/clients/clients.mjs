// How to run each client against the scripted model, and how a model calls that client's tools.
//
// `prepare` gives a new home what a signed-in user's would have, and returns the client's environment.
// It trusts the folder, as the user does once, and approves none of aboard's tools.
// `accept` answers what else it asks at its first start after setup.
// `headless` gives the arguments of a job that may edit files and run commands.
import { join } from "node:path";

const installed = (path) => join(import.meta.dirname, "node_modules", path);
const platform = `linux-${process.arch}`;
const key = "made-up-key-0123456789abcdef";
const call = (name, input) => ({ name, input });

// In a terminal of its own, a command that ends at once sometimes loses its output.
const plainShell = { enableInteractiveShell: false };

const claude = {
  name: "claude",
  program: installed(`@anthropic-ai/claude-code-${platform}/claude`),
  prepare(machine) {
    machine.write("~/.claude.json", {
      hasCompletedOnboarding: true,
      theme: "dark",
      customApiKeyResponses: { approved: [key.slice(-20)] },
      projects: { [machine.repo]: { hasTrustDialogAccepted: true } },
    });
    machine.write("~/.claude/settings.json", { permissions: { defaultMode: "default", allow: ["Bash", "Edit"] } });
    return {
      ANTHROPIC_BASE_URL: machine.model.url,
      ANTHROPIC_API_KEY: key,
      DISABLE_AUTOUPDATER: "1",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    };
  },
  headless: (prompt) => ["-p", prompt],
  terminal: {
    args: [],
    ready: /for shortcuts|manual mode/,
    clear: "/clear",
    compact: "/compact",
    resume: ["--continue"],
  },
  mcp: (name, input) => call(`mcp__aboard__${name}`, input),
  shell: (command) => call("Bash", { command }),
  read: (file_path) => call("Read", { file_path }),
  edit: (file_path) => call("Edit", { file_path, old_string: "old", new_string: "new" }),
  subagent: (prompt) => call("Agent", { description: "Help", prompt, run_in_background: false }),
};

// Its default model calls tools from a line of JavaScript.
const code = (tool, input) => ({
  name: "exec",
  namespace: "functions",
  input: `text(await tools.${tool}(${JSON.stringify(input)}))`,
});

export const patch = (path) => `*** Begin Patch\n*** Update File: ${path}\n@@\n-old\n+new\n*** End Patch`;

const codex = {
  name: "codex",
  program: installed(".bin/codex"),
  prepare(machine) {
    machine.write(
      "~/.codex/config.toml",
      `model_provider = "scripted"
check_for_update_on_startup = false
sandbox_mode = "workspace-write"
[analytics]
enabled = false
[model_providers.scripted]
name = "scripted"
base_url = "${machine.model.url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
[projects."${machine.repo}"]
trust_level = "trusted"
`,
    );
    return { SCRIPTED_KEY: key };
  },
  headless: (prompt) => ["exec", "--dangerously-bypass-hook-trust", prompt],
  terminal: {
    args: [],
    async firstStart(terminal, machine) {
      if (machine.read("~/.codex/config.toml").includes("trusted_hash")) return;
      await terminal.choose(/Hooks need review/, /› 2\. Trust all/);
    },
    ready: /for shortcuts/,
    clear: "/clear",
    compact: "/compact",
    resume: ["resume", "--last"],
  },
  mcp: (name, input) => code(`mcp__aboard__${name}`, input),
  shell: (cmd) => code("exec_command", { cmd }),
  escalatedShell: (cmd) =>
    code("exec_command", { cmd, sandbox_permissions: "require_escalated", justification: "May I?" }),
  edit: (path) => code("apply_patch", patch(path)),
  subagent: (message) => ({
    ...call("spawn_agent", { task_name: "help", message, fork_turns: "none" }),
    namespace: "collaboration",
  }),
};

const gemini = {
  name: "gemini",
  program: installed(".bin/gemini"),
  prepare(machine) {
    machine.write("~/.gemini/settings.json", {
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
      general: { enableAutoUpdate: false },
      tools: { allowed: ["run_shell_command", "replace", "invoke_agent"], shell: plainShell },
    });
    machine.write("~/.gemini/trustedFolders.json", { [machine.repo]: "TRUST_FOLDER" });
    return { GOOGLE_GEMINI_BASE_URL: machine.model.url, GEMINI_API_KEY: key, GEMINI_MODEL: "gemini-2.5-pro" };
  },
  headless: (prompt) => ["-p", prompt],
  terminal: { args: [], ready: /Type your message/, clear: "/clear", compact: "/compress", resume: ["--resume"] },
  mcp: (name, input) => call(`mcp_aboard_${name}`, input),
  shell: (command) => call("run_shell_command", { command }),
  edit: (file_path) => call("replace", { file_path, instruction: "Renew", old_string: "old", new_string: "new" }),
  subagent: (prompt) => call("invoke_agent", { agent_name: "generalist", prompt }),
  subagentEnd: call("complete_task", { result: { response: "Done." } }),
};

const opencode = {
  name: "opencode",
  program: installed(`opencode-${platform}/bin/opencode`),
  prepare(machine) {
    const options = { baseURL: `${machine.model.url}/v1`, apiKey: key };
    machine.write("~/.config/opencode/opencode.json", {
      model: "scripted/m",
      provider: { scripted: { npm: "@ai-sdk/openai-compatible", options, models: { m: {} } } },
    });
    const off = ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"];
    return { npm_config_offline: "true", ...Object.fromEntries(off.map((name) => [`OPENCODE_DISABLE_${name}`, "1"])) };
  },
  headless: (prompt) => ["run", prompt],
  terminal: { args: [], ready: /ctrl\+p commands/, clear: "/new", compact: "/compact", resume: ["--continue"] },
  mcp: (name, input) => call(`aboard_${name}`, input),
  shell: (command) => call("bash", { command, description: "Run" }),
  read: (filePath) => call("read", { filePath }),
  edit: (filePath) => call("edit", { filePath, oldString: "old", newString: "new" }),
  subagent: (prompt) => call("task", { description: "Help", prompt, subagent_type: "general" }),
};

const copilot = {
  name: "copilot",
  program: installed(`@github/copilot-${platform}/copilot`),
  prepare(machine) {
    machine.write("~/.copilot/config.json", { trustedFolders: [machine.repo] });
    return {
      COPILOT_OFFLINE: "true",
      COPILOT_AUTO_UPDATE: "false",
      COPILOT_PROVIDER_BASE_URL: `${machine.model.url}/v1`,
      COPILOT_MODEL: "m",
    };
  },
  headless: (prompt) => ["--allow-tool=shell", "--allow-tool=write", "--silent", "-p", prompt],
  terminal: {
    args: ["--allow-tool=shell", "--allow-tool=write"],
    ready: /\/ commands/,
    clear: "/clear",
    compact: "/compact",
    resume: ["--continue"],
  },
  mcp: (name, input) => call(`aboard-${name}`, input),
  shell: (command) => call("bash", { command, description: "Run" }),
  edit: (path) => call("edit", { path, old_str: "old", new_str: "new" }),
  subagent: (prompt) => call("task", { name: "help", description: "Help", prompt, agent_type: "general-purpose" }),
};

const qwen = {
  name: "qwen",
  program: installed(".bin/qwen"),
  prepare(machine) {
    machine.write("~/.qwen/settings.json", {
      security: { auth: { selectedType: "openai" } },
      privacy: { usageStatisticsEnabled: false },
      general: { enableAutoUpdate: false },
      ui: { enableFollowupSuggestions: false },
      memory: { enableManagedAutoMemory: false },
      tools: { approvalMode: "default", shell: plainShell },
      permissions: { allow: ["run_shell_command", "edit", "agent"] },
    });
    return { OPENAI_BASE_URL: `${machine.model.url}/v1`, OPENAI_API_KEY: key, OPENAI_MODEL: "m" };
  },
  accept: (machine, dir) => machine.run("env", "-C", dir, "qwen", "mcp", "approve", "aboard"),
  headless: (prompt) => ["-p", prompt],
  terminal: { args: [], ready: /Type your message/, clear: "/clear", compact: "/compress", resume: ["--continue"] },
  mcp: (name, input) => call(`mcp__aboard__${name}`, input),
  // It stops reading when the shell exits, so on a busy machine it drops the output of a quick command.
  shell: (command) => call("run_shell_command", { command: `${command}; sleep 1` }),
  read: (file_path) => call("read_file", { file_path }),
  edit: (file_path) => call("edit", { file_path, old_string: "old", new_string: "new" }),
  subagent: (prompt) => call("agent", { description: "Help", prompt, run_in_background: false }),
};

export const clients = { claude, codex, gemini, opencode, copilot, qwen };
