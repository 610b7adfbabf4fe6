// Keeps a page up to date. A poll that fails is reported on the page, and tried again.

import { ApiError } from "./api.js";
import { h, show } from "./dom.js";
import { alert } from "./parts.js";

/** Returns the element in which trouble is shown, and a function that polls at once. */
export function startPolling(page, milliseconds, refresh) {
  const trouble = h("div", { hidden: true });

  async function now() {
    try {
      await refresh();
      trouble.hidden = true;
    } catch (error) {
      if (!(error instanceof ApiError)) reportError(error);
      if (error.status === 401) page.askForKey();
      show(trouble, alert(`This page may be out of date: ${error.message}. Trying again.`, "bad"));
      trouble.hidden = false;
    }
  }

  async function tick() {
    if (page.signal.aborted) return;
    if (!document.hidden) await now();
    setTimeout(tick, milliseconds);
  }

  setTimeout(tick, milliseconds);
  return { trouble, now };
}
