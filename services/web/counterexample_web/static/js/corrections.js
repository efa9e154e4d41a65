import { startRun } from "./starting.js";

/** Attacks again with what was edited in the list of constraints, as the attack form's own options. */
export function correctConstraints(list, button) {
  const form = document.getElementById("attack-form");
  if (!form) return;
  const fields = new FormData(form);
  const [requirements, waived, types] = ["requirements", "waived", "types"].map(
    (name) => new Set(fields.get(name).split("\n").map((line) => line.trim()).filter(Boolean)),
  );
  for (const { value, defaultValue: was, dataset } of list.querySelectorAll("input")) {
    const now = value.trim();
    if (now === was) continue;
    if (dataset.typeOf) {
      for (const line of types) if (line.split(":")[0].trim() === dataset.typeOf) types.delete(line);
      if (now) types.add(`${dataset.typeOf}: ${now}`);
    } else {
      if (was && !requirements.delete(was)) waived.add(was);
      if (now) requirements.add(now);
    }
  }
  const format = list.querySelector("textarea");
  if (format && format.value !== format.defaultValue) fields.set("input_format", format.value);
  for (const [name, lines] of Object.entries({ requirements, waived, types })) fields.set(name, [...lines].join("\n"));
  startRun(list, fields, button, form.getAttribute("action"));
}
