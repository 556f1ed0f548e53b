// The four model APIs that the clients speak. Each reads a request into plain entries, and writes one answer.
//
// An entry is {role, text}, where the role is "model", "user", "tool" or "system".
// An answer is {text}, or {name, input} for a call of a tool.
let calls = 0;
const nextID = () => `call_${++calls}`;

/** All the text in a value, however deep. */
function textOf(value) {
  if (typeof value === "string") return value;
  const inner = Object.entries(value ?? {}).filter(([key]) => !["type", "role", "cache_control"].includes(key));
  return inner.map(([, part]) => textOf(part)).join("\n");
}

const entry = (role, value) => ({
  role: { assistant: "model", developer: "system" }[role] ?? role,
  text: textOf(value),
});
const parts = (content) => (Array.isArray(content) ? content : [content]);
const named = (events) => events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
const unnamed = (events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");

const messages = {
  path: /\/messages$/,
  read: (body) => ({
    tools: body.tools ?? [],
    entries: [
      entry("system", body.system),
      ...body.messages.flatMap(({ role, content }) =>
        parts(content).map((part) => (part.type === "tool_result" ? entry("tool", part.content) : entry(role, part))),
      ),
    ],
  }),
  write({ text, name, input }) {
    const usage = { input_tokens: 10, output_tokens: 1 };
    const block = name ? { type: "tool_use", id: `toolu_${nextID()}`, name, input: {} } : { type: "text", text: "" };
    const delta = name
      ? { type: "input_json_delta", partial_json: JSON.stringify(input) }
      : { type: "text_delta", text };
    return named([
      { type: "message_start", message: { id: nextID(), role: "assistant", model: "scripted", content: [], usage } },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: name ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ]);
  },
};

const responses = {
  path: /\/responses$/,
  read(body) {
    const role = (item) =>
      item.role ?? (item.type.endsWith("_output") ? "tool" : item.type.endsWith("_call") ? "model" : "user");
    const [tools, rest] = [true, false].map((is) =>
      body.input.filter((item) => (item.type === "additional_tools") === is),
    );
    return {
      // A request for a title has tools too, and is known by the form that it asks for.
      tools: body.text?.format ? [] : [...(body.tools ?? []), ...tools],
      entries: rest.map((item) => entry(role(item), item.content ?? item.output ?? item)),
    };
  },
  write({ text, name, namespace, input }) {
    const call = { id: nextID(), call_id: nextID(), name, namespace };
    let item = { type: "message", id: nextID(), role: "assistant", content: [{ type: "output_text", text }] };
    if (typeof input === "string") item = { type: "custom_tool_call", ...call, input };
    else if (name) item = { type: "function_call", ...call, arguments: JSON.stringify(input) };
    const response = { id: nextID(), usage: { input_tokens: 10, output_tokens: 1, total_tokens: 11 } };
    return named([
      { type: "response.created", response },
      { type: "response.output_item.done", item },
      { type: "response.completed", response },
    ]);
  },
};

const chat = {
  path: /\/chat\/completions$/,
  read: (body) => ({
    tools: body.tools ?? [],
    entries: body.messages.map(({ role, content }) => entry(role, content)),
  }),
  write({ text, name, input }, body) {
    const call = { index: 0, id: nextID(), type: "function", function: { name, arguments: JSON.stringify(input) } };
    const message = { role: "assistant", ...(name ? { tool_calls: [call] } : { content: text }) };
    const finish_reason = name ? "tool_calls" : "stop";
    // Qwen Code compacts only a history that it is told is large.
    const prompt_tokens = JSON.stringify(body).length >> 2;
    const usage = { prompt_tokens, completion_tokens: 1, total_tokens: prompt_tokens + 1 };
    const chunk = (choice) => ({ id: call.id, model: body.model, created: 1, choices: [{ index: 0, ...choice }] });
    if (!body.stream) return { ...chunk({ message, finish_reason }), usage };
    return `${unnamed([chunk({ delta: message }), { ...chunk({ delta: {}, finish_reason }), usage }])}data: [DONE]\n\n`;
  },
};

const gemini = {
  path: /:(streamG|g)enerateContent$/,
  read: (body) => ({
    tools: body.tools?.flatMap((group) => group.functionDeclarations ?? []) ?? [],
    entries: [
      entry("system", body.systemInstruction),
      ...body.contents.flatMap(({ role, parts }) =>
        parts.map((part) =>
          part.functionResponse ? entry("tool", part.functionResponse.response) : entry(role, part),
        ),
      ),
    ],
  }),
  write({ text, name, input }, _body, path) {
    const part = name ? { functionCall: { name, args: input } } : { text };
    const answer = {
      candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }],
      usageMetadata: { promptTokenCount: 10, candidatesTokenCount: 1, totalTokenCount: 11 },
    };
    return path.includes(":stream") ? unnamed([answer]) : answer;
  },
};

export const apis = [messages, responses, chat, gemini];
