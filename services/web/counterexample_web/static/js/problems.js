// Opening a problem's files, and showing what is understood of a problem.

import { correctedFields } from "./corrections.js";
import { element, setField, showHtml } from "./page.js";
import { ask } from "./requests.js";

// Hidden files and keys are no part of a problem, but for CPH's record and Kattis's time limit.
const PRIVATE = /(^|\/)(\.|id_(rsa|dsa|ecdsa|ed25519)$)|\.env\b/i;
const HIDDEN_PART = /\.(prob|timelimit)$/;

/** Fills in the form from a package, a folder of samples or a saved page. */
export async function openProblem(form, files) {
  const body = new FormData();
  for (const file of files) {
    const path = file.webkitRelativePath || file.name;
    if (HIDDEN_PART.test(path) || !PRIVATE.test(path)) body.append("files", file, path);
  }
  const { fields, summary, solutions } = await ask("/problem", { method: "POST", body });
  for (const [name, value] of Object.entries(fields)) {
    const field = form.querySelector(`[name=${name}]`);
    setField(field, value);
    if (field.type === "checkbox") field.checked = Boolean(value);
  }
  if (fields.reference) document.getElementById("reference-drawer").open = true;
  const buttons = solutions.map(({ name, text, language }) => {
    const onclick = () => (setField(form.elements.solution, text), setField(form.elements.solution_language, language));
    return element("button", { type: "button", className: "button small", onclick }, name);
  });
  const choices = buttons.length ? element("p", { className: "choices" }, "Use one of its solutions:", ...buttons) : "";
  document.getElementById("opened").replaceChildren(element("p", {}, summary), choices);
  document.getElementById("reading").replaceChildren();
}

export async function showReading(form) {
  const reading = document.getElementById("reading");
  reading.replaceChildren();
  showHtml(reading, (await ask("/reading", { method: "POST", body: correctedFields(form) })).html);
  reading.querySelector("h2").focus();
}

let samples;

/** A run's samples are asked for once, when they are first in view, though its result is replaced as it goes on. */
export function showSamples(slot) {
  const fold = slot.closest("details");
  async function show() {
    if (!fold.open) return;
    try {
      showHtml(slot, (await (samples ??= ask(slot.dataset.samples))).html);
    } catch {
      samples = undefined; // the sentences stand without them, and unfolding asks again
    }
  }
  fold.addEventListener("toggle", show);
  show();
}
