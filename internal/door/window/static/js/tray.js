// The files in the composer: takes those that are picked, pasted or dropped, and shows the state of each.

import { button, closestTarget, make, must } from "./dom.js";
import { describeProblem } from "./problems.js";
import { abandon, attach, isHeld, isUploading, upload } from "./uploads.js";

/** @typedef {import("./uploads.js").Attachment} Attachment */

/** Refusals that a second try would meet again. */
const lasting = ["invalid", "unreadable", "too_large"];

/** @param {Attachment} file */
function stateOf(file) {
  if (file.id) return "Ready";
  if (isUploading(file)) return "Uploading…";
  if (file.problem?.code === "gone") return file.problem.detail;
  // A reload ends an upload just as a lost connection does.
  const refusal = isHeld(file) || file.problem?.code !== "unreachable" ? file.problem : undefined;
  const why = refusal ? describeProblem(refusal) : "Its upload did not finish in this page.";
  return `Not attached. ${why}${isHeld(file) || lasting.includes(file.problem?.code ?? "") ? "" : " Attach it again."}`;
}

/** @param {Attachment} file */
function remedies(file) {
  if (!file.problem || !isHeld(file) || lasting.includes(file.problem.code)) return [];
  const secret = file.problem.code === "looks_like_secret";
  return [button(secret ? "Attach anyway" : "Try again", () => upload(file, secret))];
}

/** @param {DragEvent} event */
const dragsFiles = (event) => event.dataTransfer?.types.includes("Files");

export class Tray {
  /** @type {Attachment[]} */
  #files = [];
  #composer;
  #list;
  #onChange;

  /**
   * @param {HTMLElement} composer
   * @param {(note: string) => void} onChange is called when the person adds or removes files, with anything to tell them
   */
  constructor(composer, onChange) {
    this.#composer = composer;
    this.#list = must(composer, ".tray", HTMLElement);
    this.#onChange = onChange;
  }

  get files() {
    return this.#files;
  }

  set files(files) {
    // A needless redraw would replace a button mid-click.
    const same = JSON.stringify(files) === JSON.stringify(this.#files);
    this.#files = files;
    if (!same) this.#list.replaceChildren(...files.map((file) => this.#item(file)));
  }

  get #maxFiles() {
    return Number(this.#list.dataset.maxFiles);
  }

  /** Why a post with these files cannot be sent, or "". */
  get obstacle() {
    if (this.#files.length > this.#maxFiles) return `a message takes at most ${this.#maxFiles} files.`;
    const file = this.#files.find(({ id }) => !id);
    if (!file) return "";
    return isUploading(file)
      ? "a file was still uploading. Send again when it is ready."
      : "a file is not attached. Remove it to send the rest.";
  }

  /** @param {AbortSignal} signal */
  listen(signal) {
    const picker = must(this.#composer, "[type=file]", HTMLInputElement);
    const picked = () => {
      this.#add([...(picker.files ?? [])]);
      picker.value = "";
    };
    picker.addEventListener("change", picked, { signal });
    this.#composer.addEventListener("click", (event) => closestTarget(event, "[data-attach]") && picker.click(), {
      signal,
    });
    this.#composer.addEventListener("paste", (event) => this.#pasted(event), { signal });
    for (const name of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
      document.addEventListener(name, (event) => this.#dragged(event), { signal });
    }
  }

  /** @param {ClipboardEvent} event */
  #pasted(event) {
    const data = event.clipboardData;
    // Text that was copied from a document or a spreadsheet comes with a picture of itself.
    if (!data?.files.length || (data.types.includes("text/html") && data.getData("text/plain"))) return;
    event.preventDefault();
    this.#add([...data.files]);
  }

  /** @param {DragEvent} event */
  #dragged(event) {
    if (!dragsFiles(event)) return;
    event.preventDefault();
    this.#composer.classList.toggle("dropping", event.type === "dragover");
    if (event.type === "drop") this.#add([...(event.dataTransfer?.files ?? [])]);
  }

  /** @param {File[]} chosen */
  #add(chosen) {
    const room = Math.max(0, this.#maxFiles - this.#files.length);
    const maxBytes = Number(this.#list.dataset.maxBytes);
    this.files = [...this.#files, ...chosen.slice(0, room).map((file) => attach(file, maxBytes))];
    const left = chosen.slice(room).map(({ name }) => name);
    const names = left.length > 3 ? `${left.length} files` : left.join(", ");
    this.#onChange(names && `A message takes at most ${this.#maxFiles} files. Left out: ${names}.`);
  }

  /** @param {Attachment} file */
  #item(file) {
    const remove = button("Remove", () => {
      abandon(file);
      this.files = this.#files.filter(({ key }) => key !== file.key);
      this.#onChange("");
    });
    remove.ariaLabel = `Remove ${file.name}`;
    remove.classList.add("quiet");
    const kind = file.id ? "ready" : isUploading(file) ? "" : "refused";
    const state = make("span", {}, stateOf(file));
    return make("li", { class: kind }, make("bdi", {}, file.name), state, ...remedies(file), remove);
  }
}
