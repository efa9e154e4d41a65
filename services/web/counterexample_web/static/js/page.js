// Changing the page. Markup comes only from this server's templates; all else is set as text.

const fromServer = globalThis.trustedTypes?.createPolicy("server", { createHTML: (html) => html });

export function showHtml(container, html) {
  container.innerHTML = fromServer?.createHTML(html) ?? html;
  return container;
}

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function announce(text) {
  document.getElementById("announcer").textContent = text;
}

export function showProblem(container, problem) {
  const slot = container.querySelector(".problem");
  if (!problem) return slot.replaceChildren();
  const className = `notice ${problem.isPassing ? "warn" : "bad"}`;
  const title = element("b", {}, problem.title ?? "That did not work");
  slot.replaceChildren(element("div", { className }, title, element("p", {}, problem.message)));
  slot.scrollIntoView({ block: "nearest" });
}

export function showDialog(fill) {
  const dialog = document.getElementById("dialog");
  fill(document.getElementById("dialog-body"));
  dialog.showModal();
  dialog.scrollTop = 0;
}
