import { showProblem } from "./page.js";
import { ask } from "./requests.js";

let isStarting = false;

/** Of a folder, what the server would leave out is not sent: it may be huge, or hold keys. */
async function keepWanted(fields, decidingNames) {
  const files = fields.getAll("folder").filter((file) => file.webkitRelativePath);
  if (!files.length) return;
  const question = new FormData();
  question.append("names", new Blob([files.map((file) => file.webkitRelativePath).join("\0")]));
  for (const file of files) {
    const path = file.webkitRelativePath;
    if (decidingNames.some((name) => path.endsWith(`/${name}`))) question.append("deciding", file, path);
  }
  const wanted = new Set((await ask("/lab/selection", { method: "POST", body: question })).wanted);
  fields.delete("folder");
  for (const file of files) {
    if (wanted.has(file.webkitRelativePath)) fields.append("folder", file, file.webkitRelativePath);
  }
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
    if (form.dataset.deciding) await keepWanted(fields, form.dataset.deciding.split(" "));
    const { url } = await ask(address, { method: "POST", body: fields });
    addEventListener("pagehide", finish, { once: true });
    location.assign(url);
  } catch (problem) {
    finish();
    showProblem(form, problem);
  }
}
