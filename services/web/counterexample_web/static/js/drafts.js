const KEY = "counterexample-draft-1";

/** What is typed outlasts a reload, for as long as the tab does. Storage may be full or forbidden. */
export function keepDraft(form) {
  const fields = [...form.elements].filter((field) => field.name && !field.disabled);
  const state = (field) => (field.type === "checkbox" ? "checked" : "value");
  try {
    const draft = JSON.parse(sessionStorage.getItem(KEY)) ?? {};
    for (const field of fields.filter(({ name }) => name in draft)) {
      field[state(field)] = draft[field.name];
      const isFilled = draft[field.name] && field.tagName !== "SELECT";
      if (isFilled) field.closest("details")?.toggleAttribute("open", true);
    }
  } catch {}
  addEventListener("pagehide", () => {
    try {
      const draft = Object.fromEntries(fields.map((field) => [field.name, field[state(field)]]));
      sessionStorage.setItem(KEY, JSON.stringify(draft));
    } catch {}
  });
}
