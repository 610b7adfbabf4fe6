// A dialog for a change that is shown before it is made.

import { h, show } from "./dom.js";
import { cancelButton, markSaved, openDialog, valuesOf } from "./forms.js";
import { action, notify } from "./parts.js";

/**
 * `preview(form)` makes the dry run, and returns `{ content, apply }`. `apply` makes the change,
 * and returns what to tell the user; it is left out if there is nothing to change.
 * Any typing takes the preview away, so what is confirmed is always what was shown.
 */
export function askWithDryRun(page, { title, about, controls = [], preview, confirm, kind = "primary" }) {
  const outcome = h("section.stack.tight", { "aria-label": "Preview", hidden: true });
  const previewButton = h("button.primary", { hidden: !controls.length }, "Preview");
  let apply;
  const confirmButton = action(page, confirm, async () => {
    notify(await apply());
    markSaved(form).closest("dialog").close();
    await page.reload();
  }, kind);
  confirmButton.hidden = true;

  function offer(shown) {
    apply = shown?.apply;
    show(outcome, shown?.content).hidden = !shown;
    confirmButton.hidden = !apply;
    previewButton.hidden = !!apply || !controls.length;
  }

  async function run() {
    const typed = () => JSON.stringify(valuesOf(form));
    const before = typed();
    const shown = await preview(form);
    if (typed() === before) offer(shown);
  }

  function onsubmit(event) {
    event.preventDefault();
    page.attempt(run);
  }

  const form = markSaved(h("form.stack", { onsubmit },
    controls.length > 0 && h("div.stack.tight", { oninput: () => offer(null) }, controls), outcome));
  const open = () => openDialog(title, (dialog) => {
    form.append(h("div.row", {}, cancelButton(dialog), previewButton, confirmButton));
    return [h("h2", {}, title), about && h("p.soft", { dir: "auto" }, about), form];
  });
  return controls.length ? open() : run().then(open);
}
