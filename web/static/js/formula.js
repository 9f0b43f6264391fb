// The editor of formulas in New run. The server judges a formula; this shows its verdict.

import { confirmed } from "./deleting.js";

/** @typedef {{message: string, from: number, to: number, suggestion?: string}} Fault */
/** @typedef {{id?: number, name: string, score: string}} Saved */

/** @param {string} name */
const part = (name) => /** @type {HTMLInputElement} */ (document.getElementById(`formula-${name}`));

/**
 * @param {string} tag
 * @param {Record<string, unknown>} properties
 */
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

/**
 * @param {string} method
 * @param {string} path
 * @param {object} [body]
 */
async function ask(method, path, body) {
  try {
    const reply = await fetch(document.getElementById("formula")?.dataset.api + path, { method, body: JSON.stringify(body) });
    return reply.status === 204 ? {} : await reply.json();
  } catch {
    return { error: "Makespanner does not answer. Check that it is still running." };
  }
}

/**
 * @param {string} text
 * @param {number} from
 * @param {number} to
 */
function put(text, from = 0, to = part("score").value.length) {
  const score = part("score");
  score.setRangeText(text, from, to, "end");
  score.focus();
  score.dispatchEvent(new Event("input", { bubbles: true }));
}

/** @param {string} text a field or a function, after which the caret is where typing goes on */
function insert(text) {
  const score = part("score");
  put(text, score.selectionStart ?? 0, score.selectionEnd ?? 0);
  const end = score.selectionEnd ?? 0;
  if (text.endsWith("()")) score.setSelectionRange(end - 1, end - 1);
  if (text.endsWith("NAME")) score.setSelectionRange(end - "NAME".length, end);
}

/**
 * @param {string} text
 * @param {Fault} fault
 */
function pointAt(text, { message, from, to, suggestion }) {
  const letters = [...text]; // the server counts code points
  const [before, wrong, after] = [letters.slice(0, from), letters.slice(from, to), letters.slice(to)].map((run) => run.join(""));
  const echo = document.createElement("pre");
  echo.append(before, element("mark", { textContent: wrong || "\u00a0\u00a0" }), after);
  const shown = [echo, element("span", { className: "wrong", textContent: `${message[0].toUpperCase()}${message.slice(1)}.` })];
  if (suggestion) {
    const onclick = () => put(before + suggestion + after);
    shown.push(element("button", { type: "button", className: "button small", textContent: `Use ${suggestion}`, onclick }));
  }
  return shown;
}

async function check() {
  const text = part("score").value;
  const { fault, error } = await ask("POST", "/formulas/check", { score: text });
  if (text !== part("score").value) return;
  const plain = element("span", { className: error ? "wrong" : "right", textContent: error ?? "✓ The formula is valid." });
  part("verdict").replaceChildren(...(fault ? pointAt(text, fault) : [plain]));
  if (fault) part("score").setAttribute("aria-invalid", "true");
}

/** @param {boolean} replace */
async function save(replace) {
  const { name, error, field } = await ask("POST", "/formulas", { name: part("name").value, score: part("score").value, replace });
  part("saving").textContent = error ? `Not saved: ${error.replace(`${field}: `, "")}` : `Saved as ${name}.`;
  part("replace").hidden = field !== "replace";
  await list();
}

/** @param {Saved} saved */
function load({ name, score }) {
  part("name").value = name;
  put(score);
}

/** @param {Saved} saved */
async function remove(saved) {
  if (!(await confirmed(`${document.getElementById("formula")?.dataset.question}&id=${saved.id}`))) return;
  const { error } = await ask("DELETE", `/formulas/${saved.id}`);
  const onclick = async () => {
    const { deletions } = /** @type {{deletions?: {id: number, kind: string, ids: number[]}[]}} */ (await ask("GET", "/deletions"));
    const deletion = deletions?.find(({ kind, ids }) => kind === "formula" && ids[0] === saved.id);
    const undone = deletion ? await ask("POST", `/deletions/${deletion.id}/restore`) : { error: "It cannot be restored now; see Storage." };
    part("saving").textContent = undone.error ?? "";
    await list();
  };
  part("saving").textContent = error ?? `Deleted ${saved.name}. `;
  if (!error) part("saving").append(element("button", { type: "button", className: "button small", textContent: "Undo", onclick }));
  await list();
}

/**
 * @param {Saved} saved
 * @param {boolean} checked
 */
function row(saved, checked) {
  const template = /** @type {HTMLTemplateElement} */ (document.getElementById("formula-row"));
  const item = document.importNode(template.content, true);
  const set = (/** @type {string} */ selector, /** @type {object} */ properties) => Object.assign(item.querySelector(selector) ?? {}, properties);
  set("strong", { textContent: saved.name });
  set("code", { textContent: saved.score, title: saved.score });
  set("input", { value: saved.score, checked });
  set("[data-load]", { onclick: () => load(saved) });
  set("[data-delete]", { onclick: () => remove(saved), hidden: !saved.id });
  return item;
}

// Lists the saved formulas, and any that are ticked without being saved, as those of cloned runs.
async function list() {
  const { formulas } = /** @type {{formulas?: Saved[]}} */ (await ask("GET", "/formulas"));
  if (!formulas) return;
  const boxes = [...part("list").querySelectorAll("input")];
  const ticked = boxes.filter((box) => box.checked).map((box) => box.value.replaceAll("\r\n", "\n"));
  const unsaved = ticked.filter((score) => !formulas.some((saved) => saved.score === score)).map((score) => ({ name: "", score }));
  part("list").replaceChildren(...[...formulas, ...unsaved].map((saved) => row(saved, ticked.includes(saved.score))));
}

/** @param {HTMLElement} editor */
function setUp(editor) {
  let timer = 0;
  const score = part("score");
  score.setSelectionRange(score.value.length, score.value.length);
  score.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(check, 200);
  });
  part("example").addEventListener("change", () => {
    if (part("example").value) load({ name: "", score: part("example").value });
    part("example").value = "";
  });
  part("name").addEventListener("input", () => (part("replace").hidden = true));
  part("save").addEventListener("click", () => save(false));
  part("replace").addEventListener("click", () => save(true));
  for (const button of editor.querySelectorAll("button")) {
    const text = button.dataset.insert;
    if (!text) continue;
    button.addEventListener("click", () => insert(text));
    // A title alone is out of reach of keyboards and fingers.
    if (button.title) button.onfocus = button.onpointerenter = () => (part("help").textContent = `${text}: ${button.title}`);
  }
  check();
  list();
}

const editor = document.getElementById("formula");
if (editor) setUp(editor);
