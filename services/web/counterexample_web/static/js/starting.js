import { showProblem } from "./page.js";
import { ask } from "./requests.js";

let isStarting = false;

/** Of a folder, what the server would leave out is not sent: it may be huge, or hold keys. */
export function fieldsOf(form, button) {
  const fields = new FormData(form, button);
  if (form.dataset.clutter) {
    const clutter = new RegExp(`(^|/)(${form.dataset.clutter})(/|$)`);
    const wanted = fields.getAll("folder").filter((file) => !clutter.test(file.webkitRelativePath));
    fields.delete("folder");
    for (const file of wanted) fields.append("folder", file, file.webkitRelativePath);
  }
  return fields;
}

/** Posts the fields to the form's address, and goes to the new run. A refusal is shown in the form. */
export async function startRun(form, fields, button, address = form.getAttribute("action")) {
  if (isStarting) return;
  isStarting = true;
  button?.setAttribute("aria-busy", "true");
  showProblem(form, null);
  const finish = () => {
    isStarting = false;
    button?.removeAttribute("aria-busy");
  };
  try {
    const { url } = await ask(address, { method: "POST", body: fields });
    addEventListener("pagehide", finish, { once: true });
    location.assign(url);
  } catch (problem) {
    finish();
    showProblem(form, problem);
  }
}
