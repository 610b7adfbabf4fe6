// Forms that know what was typed into them, and dialogs that ask before they discard it.

import { h } from "./dom.js";

const savedValues = new WeakMap();

export const valuesOf = (form) => Object.fromEntries([...form.elements].filter(({ name }) => name)
  .map(({ name, type, checked, value }) => [name, type === "checkbox" ? checked : value]));

/** From now on, what differs from the form's present values is an unsaved edit. */
export function markSaved(form) {
  savedValues.set(form, valuesOf(form));
  return form;
}

export const changesOf = (form) => Object.fromEntries(Object.entries(valuesOf(form))
  .filter(([name, value]) => value !== savedValues.get(form)[name]));

export const hasUnsavedEdits = (within = document) => [...within.querySelectorAll("form")]
  .some((form) => savedValues.has(form) && Object.keys(changesOf(form)).length > 0);

export const mayDiscard = (within) => !hasUnsavedEdits(within) || confirm("Discard what you typed?");

/** Opens a modal dialog. `fill` is given the dialog, and returns its content. */
export function openDialog(title, fill) {
  const dialog = h("dialog.card", {
    "aria-label": title,
    oncancel: (event) => mayDiscard(dialog) || event.preventDefault(),
    onclose: () => dialog.remove(),
  });
  dialog.append(h("div.stack", {}, fill(dialog)));
  document.querySelector("main").append(dialog);
  dialog.showModal();
}

export const cancelButton = (dialog) =>
  h("button", { type: "button", onclick: () => mayDiscard(dialog) && dialog.close() }, "Cancel");
