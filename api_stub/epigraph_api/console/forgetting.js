// Forgets, restores or erases one episode.

import { h } from "./dom.js";
import { cancelButton, openDialog } from "./forms.js";
import { action, notify } from "./parts.js";

const forget = (page, id, hard) => async () => {
  const gone = await page.api.delete(["episodes", id], { hard });
  notify(gone.hard ? "Erased for good." : "Forgotten.");
  if (gone.hard && page.id) location.hash = page.link("episodes");
  else await page.reload();
};

export async function askToForget(page, id) {
  const { hard: mustErase } = await page.api.delete(["episodes", id], { dry_run: true });
  openDialog("Forget", (dialog) => [
    h("h2", {}, "Forget this episode?"),
    h("p", {}, "The graph becomes the one you would have had without it. ", mustErase
      ? "This domain always erases, which cannot be undone."
      : "A forgotten episode is listed under Episodes, and can be restored. An erased one is gone for good."),
    h("div.row", {},
      cancelButton(dialog),
      action(page, "Erase for good", forget(page, id, true), "danger"),
      !mustErase && action(page, "Forget", forget(page, id, false), "primary")),
  ]);
}

export const askToErase = (page, id) => openDialog("Erase", (dialog) => [
  h("h2", {}, "Erase ", h("bdi", {}, id), "?"),
  h("p", {}, "It can then never be restored."),
  h("div.row", {}, cancelButton(dialog), action(page, "Erase for good", forget(page, id, true), "danger")),
]);

export async function restore(page, id) {
  await page.api.post(["episodes", id, "restore"]);
  notify("Restored.");
  await page.reload();
}
