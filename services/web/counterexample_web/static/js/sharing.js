import { enhance } from "./enhance.js";
import { element, showDialog, showHtml, showProblem } from "./page.js";
import { ask } from "./requests.js";

const ABOUT =
  "The link itself holds the report, the problem and your code, so anyone who has it can read them. " +
  "It needs no stored run: what follows the # opens on any Counterexample server.";

export function showShareLink({ fragment, missing }) {
  const link = `${location.origin}/shared#${fragment}`;
  const field = element("input", { id: "share-link", readOnly: true, value: link });
  const copy = element("button", { type: "button", className: "button primary" }, element("span", {}, "Copy link"));
  copy.dataset.copy = link;
  const label = element("label", { htmlFor: field.id }, "Link");
  showDialog((body) =>
    body.replaceChildren(
      element("h2", { id: "dialog-title" }, "Share this result"),
      element("p", { className: "help" }, ABOUT),
      element("div", { className: "inline" }, element("div", { className: "field" }, label, field), copy),
      missing && element("p", { className: "notice warn" }, missing),
    ),
  );
  copy.focus();
}

export async function openSharedReport(container) {
  try {
    const body = new URLSearchParams({ fragment: location.hash.slice(1) });
    enhance(showHtml(container, (await ask("/shared", { method: "POST", body })).html));
  } catch (problem) {
    showProblem(container, problem);
  }
}
