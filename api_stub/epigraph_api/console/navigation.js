// The address (#/DOMAIN/PAGE/ID?QUERY), and what moving through the browser's history keeps.

import { hasUnsavedEdits, mayDiscard } from "./forms.js";

export const address = (...steps) => `#/${steps.map(encodeURIComponent).join("/")}`;

export function readAddress() {
  const [path, ...query] = location.hash.slice(2).split("?");
  const [domain, name, ...id] = path.split("/").map(decodeURIComponent);
  const parameters = Object.fromEntries(new URLSearchParams(query.join("?")));
  return { domain, name: name || "queue", id: id.join("/"), query: parameters };
}

/** Changes the address without drawing the page again, or adding to the history. */
export const replaceAddress = (hash) => history.replaceState(history.state, "", hash);

/** Calls `draw` for each address visited, and then returns to where that visit was scrolled to. */
export function followAddress(draw) {
  // Each entry of the history holds its position, so that a move can be taken back.
  let position = history.state?.position ?? 0;
  const scrolls = new Map();
  history.replaceState({ position }, "");
  history.scrollRestoration = "manual";

  async function arrive(scroll) {
    if (!(await draw())) return;
    const marked = document.querySelector("main .marked");
    if (scroll === undefined && marked) marked.scrollIntoView({ block: "center" });
    else scrollTo(0, scroll ?? 0);
  }

  addEventListener("hashchange", () => {
    if (!history.state) {
      history.replaceState({ position: position + 1 }, "");
      scrolls.delete(position + 1);
    }
    const next = history.state.position;
    if (next === position) return;
    if (!mayDiscard()) return history.go(position - next);
    scrolls.set(position, scrollY);
    position = next;
    arrive(scrolls.get(next));
  });
  addEventListener("beforeunload", (event) => hasUnsavedEdits() && event.preventDefault());
  arrive();
}
