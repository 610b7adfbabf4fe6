// The forms that correct an episode, or one of its messages. Only what the user changed is sent.

import { parseJson } from "./api.js";
import { h, show } from "./dom.js";
import { changesOf, markSaved, mayDiscard } from "./forms.js";
import { alert, field, notify } from "./parts.js";

const lines = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);

// How a field is shown, and how it is read back.
const LINE = { tag: "input", write: (value) => String(value ?? ""), read: (text) => text || null };
const TEXT = { ...LINE, tag: "textarea" };
const LIST = { tag: "textarea", write: (value) => [value ?? []].flat().join("\n"), read: lines };
const DATA = { tag: "textarea", write: (value) => JSON.stringify(value, null, 2), read: parseJson };

const FIELDS = [
  { name: "title", label: "Title", format: LINE, isAlwaysShown: true },
  { name: "content", label: "Content", format: TEXT },
  { name: "topic", label: "Topic", format: LINE },
  { name: "context", label: "Context", format: TEXT },
  { name: "decisions", label: "Decisions, one a line", format: LIST },
  { name: "rationale", label: "Rationale", format: TEXT },
  { name: "entities", label: "Entities, as JSON", format: DATA },
  { name: "facts", label: "Facts, as JSON", format: DATA },
  { name: "occurred_at", label: "Occurred at", format: LINE, isAlwaysShown: true },
  { name: "tags", label: "Tags, one a line", format: LIST, isAlwaysShown: true },
  { name: "path", label: "Path", format: LINE, isAlwaysShown: true },
];

export function episodeEditor(page, episode, onClose) {
  const { fields, version } = episode.versions.at(-1);
  const shown = FIELDS.filter(({ name, isAlwaysShown }) => isAlwaysShown || name in fields);
  const changed = (changes) => shown.filter(({ name }) => name in changes);
  return editForm(page, episode, onClose, {
    version,
    controls: shown.map(({ name, label, format }) => field(label, control(name, format, fields[name]))),
    patchOf: (changes) => Object.fromEntries(
      changed(changes).map(({ name, format }) => [name, format.read(changes[name])])),
    savedText: (latest, changes) => changed(changes).map(({ name, label, format }) =>
      `${label}: ${format.write(latest.versions.at(-1).fields[name])}`).join("\n"),
  });
}

export function messageEditor(page, episode, part, onClose) {
  const messageIn = ({ fields }) => JSON.stringify(fields.messages?.[part.message]);
  const latest = episode.versions.at(-1);
  const shown = episode.versions.find(({ version }) => version === episode.version);
  return editForm(page, episode, onClose, {
    // A version that is still in the pipeline is no conflict if it left this message alone.
    version: messageIn(latest) === messageIn(shown) ? latest.version : shown.version,
    controls: field("Message", control("text", TEXT, part.text)),
    patchOf: ({ text }) => ({ message_texts: { [part.message + 1]: text } }),
    savedText({ versions }) {
      const message = versions.at(-1).fields.messages?.[part.message];
      return DATA.write(message?.text ?? message?.content ?? null);
    },
  });
}

function control(name, format, value) {
  const text = format.write(value);
  const rows = Math.min(18, Math.max(text.split("\n").length, Math.ceil(text.length / 90)) + 1);
  const made = h(format.tag, { name, rows, dir: "auto", class: format === DATA && "code" });
  made.value = text;
  made.oninput = () => made.setCustomValidity(problemWith(format, made.value));
  return made;
}

function editForm(page, episode, onClose, { version, controls, patchOf, savedText }) {
  const { entities, facts } = episode.versions.at(-1).fields;
  const conflict = h("div.stack.tight", { hidden: true });
  const submit = h("button.primary", {}, "Save");

  async function save() {
    const changes = changesOf(form);
    if (!Object.keys(changes).length) return onClose();
    try {
      const saved = await page.api.patch(["episodes", page.id], patchOf(changes), { if_version: version });
      notify(`Saved as version ${saved.version}.`);
    } catch (error) {
      if (error.status !== 409) throw error;
      return showConflict(await page.api.get(["episode-details", page.id]), changes, error);
    }
    markSaved(form);
    onClose();
    await page.refresh();
  }

  function showConflict(latest, changes, error) {
    if (latest.versions.at(-1).version === version) throw error;
    version = latest.versions.at(-1).version;
    show(conflict,
      alert(`Not saved: version ${version} was saved meanwhile, and has what is below. ` +
        "Save again to put your text in its place.", "warn"),
      h("blockquote.prose", { dir: "auto" }, savedText(latest, changes))).hidden = false;
  }

  async function onsubmit(event) {
    event.preventDefault();
    submit.disabled = true;
    await page.attempt(save);
    submit.disabled = false;
  }

  const form = h("form.stack", { onsubmit },
    (entities?.length > 0 || facts?.length > 0) && alert(
      "This episode came with its own facts, so changing its text will not move them. " +
      "Correct or withdraw them under Facts.", "info"),
    controls,
    conflict,
    h("div.row", {}, submit,
      h("button", { type: "button", onclick: () => mayDiscard(form.parentElement) && onClose() }, "Cancel")));
  return markSaved(form);
}

function problemWith(format, text) {
  try {
    format.read(text);
    return "";
  } catch (error) {
    return error.message;
  }
}
