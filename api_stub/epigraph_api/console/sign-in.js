// Asks for an API key.

import { rememberKey, wasKeyRefused } from "./api.js";
import { h } from "./dom.js";
import { alert, field } from "./parts.js";

export function signInForm(onKey) {
  // Other characters cannot go in a header.
  const pattern = "\\s*[!-~]+\\s*";
  const input = h("input", { type: "password", required: true, autofocus: true, pattern });
  function onsubmit(event) {
    event.preventDefault();
    rememberKey(input.value.trim());
    onKey();
  }
  return h("form.card.stack.sign-in", { onsubmit },
    h("h1", {}, "Sign in"),
    h("p.soft", {}, "Use a key from ", h("code", {}, "epigraph keys create"),
      ". It is kept until you close this tab."),
    wasKeyRefused && alert("That key is unknown or revoked.", "bad"),
    field("API key", input),
    h("button.primary", {}, "Sign in"));
}
