// A text area with line numbers, colours, indenting, and files that can be opened or dropped.

import { colouredLines, MAX_COLOURED } from "./highlight.js";
import { detectLanguage, languageOfFile } from "./languages.js";
import { announce, element, showProblem } from "./page.js";
import { ask, Problem } from "./requests.js";

const MAX_FILE_BYTES = 1 << 20;
const MAX_NUMBERED_LINES = 5000;

export function prepareEditor(editor) {
  const area = editor.querySelector("textarea");
  const language = editor.querySelector("select");
  const picker = editor.querySelector("input[type=file]");
  const paint = painter(editor.querySelector(".editor-mirror"), area, language);
  let isChosen = false;

  function choose(ending) {
    if (!ending || ending === language.value) return;
    language.value = ending;
    announce(`Detected ${language.selectedOptions[0].text}`);
  }

  async function open(file) {
    try {
      if (file.size > MAX_FILE_BYTES) throw new Problem({ message: `${file.name} is over the limit of 1 MiB.` });
      area.value = (await ask("/text", { method: "POST", body: file })).text;
      if (language) choose(languageOfFile(file.name) ?? detectLanguage(area.value));
      showProblem(area.form, null);
      paint();
    } catch (problem) {
      showProblem(area.form, problem);
    }
    picker.value = "";
  }

  area.addEventListener("input", () => {
    isChosen &&= area.value !== "";
    if (language && !isChosen) choose(detectLanguage(area.value));
    paint();
  });
  language?.addEventListener("change", () => ((isChosen = true), paint()));
  picker.addEventListener("change", () => picker.files[0] && open(picker.files[0]));
  acceptDrops(editor, open);
  if (language) indentByKeys(area);
  addEventListener("pageshow", paint); // the browser may have put back what was typed
  paint();
}

function painter(mirror, area, language) {
  let painted = [];
  return () => {
    const text = area.value;
    const isPlain = text.length > MAX_COLOURED || text.split("\n").length > MAX_NUMBERED_LINES;
    if (isPlain || mirror.classList.contains("is-plain")) {
      mirror.textContent = isPlain ? `${text}\n` : "";
      painted = [];
    }
    mirror.classList.toggle("is-plain", isPlain);
    if (!isPlain) {
      const lines = colouredLines(text, language?.value);
      lines.forEach((line, index) => {
        if (line.key === painted[index]) return;
        const row = mirror.children[index] ?? mirror.appendChild(element("div"));
        row.replaceChildren(...line.nodes());
      });
      while (mirror.children.length > lines.length) mirror.lastChild.remove();
      painted = lines.map((line) => line.key);
    }
    // The area scrolled itself to its caret before the mirror had grown. That is for the window around both to do.
    area.closest(".editor-window").scrollBy(area.scrollLeft, area.scrollTop);
    area.scrollTo(0, 0);
  };
}

function acceptDrops(editor, open) {
  const hasFile = (event) => event.dataTransfer.types.includes("Files");
  editor.addEventListener("dragover", (event) => hasFile(event) && (event.preventDefault(), editor.classList.add("is-target")));
  editor.addEventListener("dragleave", () => editor.classList.remove("is-target"));
  editor.addEventListener("drop", (event) => {
    editor.classList.remove("is-target");
    if (!hasFile(event)) return;
    event.preventDefault();
    open(event.dataTransfer.files[0]);
  });
}

/** Tab is left alone after Escape, and until the editor is typed in or clicked, so the keyboard is never trapped. */
function indentByKeys(area) {
  let takesTab = false;
  area.addEventListener("blur", () => (takesTab = false));
  for (const kind of ["pointerup", "input"]) area.addEventListener(kind, () => (takesTab = true));
  area.addEventListener("keydown", (event) => {
    if (event.key === "Escape" || event.key.startsWith("Arrow")) takesTab = event.key !== "Escape";
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (event.key === "Tab" && takesTab) indent(area, event.shiftKey);
    else if (event.key === "Enter") breakLine(area);
    else return;
    event.preventDefault();
  });
}

const indentOf = (text) => /^\t/m.test(text) ? "\t" : /^ {2}\S/m.test(text) ? "  " : "    ";
const startOfLine = ({ value, selectionStart }) => value.slice(0, selectionStart).lastIndexOf("\n") + 1;
// Unlike setting the value, this can be undone.
const type = (text) => document.execCommand(text ? "insertText" : "delete", false, text);

function indent(area, isBackwards) {
  const { value, selectionStart: start, selectionEnd: end } = area;
  const unit = indentOf(value);
  if (start === end && !isBackwards) return type(unit);
  const first = startOfLine(area);
  const last = `${value}\n`.indexOf("\n", Math.max(start, end - 1));
  const lines = value.slice(first, last);
  const changed = isBackwards
    ? lines.replace(new RegExp(`^(\t| {1,${unit.length}})`, "gm"), "")
    : lines.replace(/^(?=.)/gm, unit);
  if (changed === lines) return;
  area.setSelectionRange(first, last);
  type(changed);
  const caret = Math.max(first, start + changed.length - lines.length);
  if (start === end) area.setSelectionRange(caret, caret);
  else area.setSelectionRange(first, first + changed.length);
}

function breakLine(area) {
  const line = area.value.slice(startOfLine(area), area.selectionStart);
  type(`\n${line.match(/^[ \t]*/)[0]}${/[:{[(]$/.test(line.trimEnd()) ? indentOf(area.value) : ""}`);
}
