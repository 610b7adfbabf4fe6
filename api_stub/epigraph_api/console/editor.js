// The form that corrects an episode. Only the fields that the user changed are sent.

import { parseJson } from "./api.js";
import { h } from "./dom.js";
import { field, notify } from "./parts.js";

const lines = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);

// How a field is shown, and how it is read back.
const LINE = { tag: "input", write: (value) => String(value ?? ""), read: (text) => text || null };
const TEXT = { ...LINE, tag: "textarea" };
const LIST = { tag: "textarea", write: (value) => [value ?? []].flat().join("\n"), read: lines };
const DATA = { tag: "textarea", write: (value) => JSON.stringify(value, null, 2), read: parseJson };

const FIELDS = [
  { name: "title", label: "Title", form: LINE, isAlwaysShown: true },
  { name: "content", label: "Content", form: TEXT },
  { name: "topic", label: "Topic", form: LINE },
  { name: "context", label: "Context", form: TEXT },
  { name: "decisions", label: "Decisions, one a line", form: LIST },
  { name: "rationale", label: "Rationale", form: TEXT },
  { name: "messages", label: "Messages, as JSON", form: DATA },
  { name: "entities", label: "Entities, as JSON", form: DATA },
  { name: "facts", label: "Facts, as JSON", form: DATA },
  { name: "occurred_at", label: "Occurred at", form: LINE, isAlwaysShown: true },
  { name: "tags", label: "Tags, one a line", form: LIST, isAlwaysShown: true },
  { name: "path", label: "Path", form: LINE, isAlwaysShown: true },
];

export function drawEditor(page, fields) {
  const shown = FIELDS.filter(({ name, isAlwaysShown }) => isAlwaysShown || name in fields);
  const inputs = shown.map(({ name, label, form }) => {
    const text = form.write(fields[name]);
    const rows = Math.min(18, Math.max(text.split("\n").length, Math.ceil(text.length / 90)) + 1);
    const control = h(form.tag, { name, rows, dir: "auto", class: form === DATA && "code" });
    control.value = text;
    control.oninput = () => control.setCustomValidity(problemWith(form, control.value));
    // Read back, since a control changes line breaks.
    return { name, label, form, control, before: control.value };
  });

  function onsubmit(event) {
    event.preventDefault();
    const changes = inputs.filter(({ control, before }) => control.value !== before)
      .map(({ name, form, control }) => [name, form.read(control.value)]);
    page.attempt(async () => {
      if (changes.length) {
        const { version } = await page.api.patch(["episodes", page.id], Object.fromEntries(changes));
        notify(`Saved as version ${version}.`);
      }
      await page.reload();
    });
  }

  return h("form.stack", { onsubmit },
    inputs.map(({ label, control }) => field(label, control)),
    h("div.row", {},
      h("button.primary", {}, "Save"),
      h("button", { type: "button", onclick: page.reload }, "Cancel")));
}

function problemWith(form, text) {
  try {
    form.read(text);
    return "";
  } catch (error) {
    return error.message;
  }
}
