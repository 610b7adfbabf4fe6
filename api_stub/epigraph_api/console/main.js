// Finds the page that the address names (#/DOMAIN/PAGE/ID?QUERY), and draws it in its frame.

import { ApiError, call, domainApi, forgetKey, hasKey, queryString } from "./api.js";
import { h, show } from "./dom.js";
import { entityPage } from "./entity.js";
import { episodePage } from "./episode.js";
import { episodesPage } from "./episodes.js";
import { alert, notify } from "./parts.js";
import { queuePage } from "./queue.js";
import { reviewPage } from "./review.js";
import { searchPage } from "./search.js";
import { signInPage } from "./sign-in.js";

const TABS = new Map([
  ["queue", { label: "Queue", draw: queuePage }],
  ["review", { label: "Review", draw: reviewPage }],
  ["search", { label: "Search", draw: searchPage }],
  ["episodes", { label: "Episodes", draw: episodesPage }],
]);
const ITEMS = new Map([["episodes", episodePage], ["entities", entityPage]]);

const [main, tabs, session] = ["page", "tabs", "session"].map((id) => document.getElementById(id));
let visit = new AbortController();

const address = (...steps) => `#/${steps.map(encodeURIComponent).join("/")}`;

function readAddress() {
  const [path, ...query] = location.hash.slice(2).split("?");
  const [domain, name, ...id] = path.split("/").map(decodeURIComponent);
  const parameters = Object.fromEntries(new URLSearchParams(query.join("?")));
  return { domain, name: name || "queue", id: id.join("/"), query: parameters };
}

/** What a page is given. `signal` is aborted when the user leaves it. */
function pageContext(place, caller, signal) {
  return {
    ...place,
    signal,
    api: domainApi(place.domain),
    mayWrite: caller.access === "write",
    link: (...steps) => address(place.domain, ...steps),
    linkWith: (query) => address(place.domain, place.name) + queryString(query),
    reload: () => signal.aborted || route(),
    async attempt(work) {
      try {
        await work();
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        if (error.status === 401) await route();
        else notify(error.message, "bad");
      }
    },
  };
}

function drawFrame(place, names) {
  show(tabs, [...TABS].map(([name, { label }]) => h("a", {
    href: address(place.domain, name),
    "aria-current": name === place.name && "page",
  }, label)));
  const tab = TABS.has(place.name) ? place.name : "queue";
  const choices = [...new Set([...names, place.domain])].map(
    (name) => h("option", { value: name, selected: name === place.domain }, name));
  const onchange = (event) => { location.hash = address(event.target.value, tab); };
  const signOut = () => { forgetKey(); route(); };
  show(session,
    h("label.soft", {}, "Domain", h("select", { onchange }, choices)),
    hasKey() && h("button", { onclick: signOut }, "Sign out"));
  document.title = `${TABS.get(place.name)?.label ?? "Entity"} · ${place.domain} · Epigraph`;
}

async function draw(signal) {
  const [caller, { domains }] = await Promise.all([call("GET", "caller"), call("GET", "domains")]);
  if (signal.aborted) return null;
  const names = caller.domains ?? domains.map((each) => each.name);
  const place = readAddress();
  if (!place.domain || (caller.domains && !names.includes(place.domain))) {
    const first = names.includes("general") ? "general" : names[0] ?? "general";
    location.replace(address(first, "queue"));
    return null;
  }
  drawFrame(place, names);
  const drawPage = place.id ? ITEMS.get(place.name) : TABS.get(place.name)?.draw;
  if (!drawPage) return alert("There is no such page.", "bad");
  return drawPage(pageContext(place, caller, signal));
}

function drawFailure(error) {
  if (error instanceof URIError) return alert("There is no such page.", "bad");
  if (!(error instanceof ApiError)) reportError(error);
  if (error.status !== 401) return alert(error.message, "bad");
  show(tabs);
  show(session);
  return signInPage(route);
}

async function route() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const content = await draw(signal).catch((error) => signal.aborted || drawFailure(error));
  if (signal.aborted) return;
  show(main, content);
  main.querySelector("[autofocus]")?.focus();
}

addEventListener("hashchange", () => route().then(() => scrollTo(0, 0)));
route();
