// Finds the page that the address names, and draws it in its frame.

import { ApiError, call, domainApi, forgetKey, hasKey, queryString } from "./api.js";
import { correctionsPage } from "./corrections.js";
import { h, show } from "./dom.js";
import { ignoreDoubleClicks } from "./double-clicks.js";
import { entityPage } from "./entity.js";
import { episodePage } from "./episode.js";
import { episodesPage } from "./episodes.js";
import { hasUnsavedEdits, mayDiscard, openDialog } from "./forms.js";
import { address, followAddress, readAddress, replaceAddress } from "./navigation.js";
import { alert, notify } from "./parts.js";
import { queuePage } from "./queue.js";
import { reviewPage } from "./review.js";
import { searchPage } from "./search.js";
import { signInForm } from "./sign-in.js";

const TABS = new Map([
  ["queue", { label: "Queue", draw: queuePage }],
  ["review", { label: "Review", draw: reviewPage }],
  ["search", { label: "Search", draw: searchPage }],
  ["episodes", { label: "Episodes", draw: episodesPage }],
  ["corrections", { label: "Corrections", draw: correctionsPage }],
]);
const ITEMS = new Map([["episodes", episodePage], ["entities", entityPage]]);

const [main, tabs, session] = ["page", "tabs", "session"].map((id) => document.getElementById(id));
let visit = new AbortController();

/** What a page is given. `signal` is aborted when the user leaves it. */
function pageContext(place, caller, signal) {
  const link = (...steps) => address(place.domain, ...steps);
  return {
    ...place,
    signal,
    api: domainApi(place.domain),
    mayWrite: caller.access !== "read",
    link,
    linkWith: (query) => link(place.name) + queryString(query),
    /** Notes where the user is on the page, for Back and for a reload. */
    remember(query) {
      if (signal.aborted) return;
      const path = location.hash.split("?")[0];
      replaceAddress(path + queryString(Object.assign(place.query, query)));
    },
    reload: () => signal.aborted || (mayDiscard() && route()),
    askForKey: () => signal.aborted || askForKey(),
    async attempt(work) {
      try {
        await work();
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        if (error.status === 401) await askForKey();
        else notify(error.message, "bad");
      }
    },
  };
}

/** Asks over the page if it holds typed edits, so that they can still be saved. */
function askForKey() {
  if (!hasUnsavedEdits()) return route();
  if (!main.querySelector(".sign-in")) openDialog("Sign in", (dialog) => signInForm(() => dialog.close()));
}

function drawFrame(place, names) {
  show(tabs, [...TABS].map(([name, { label }]) => h("a", {
    href: address(place.domain, name),
    "aria-current": name === place.name && "page",
  }, label)));
  const tab = TABS.has(place.name) ? place.name : "queue";
  const choices = [...new Set([...names, place.domain])].map((name) =>
    h("option", { value: name, selected: name === place.domain, disabled: !names.includes(name) }, name));
  function onchange({ target }) {
    location.hash = address(target.value, tab);
    // The move may yet be refused, for the sake of typed edits.
    target.value = place.domain;
  }
  function signOut() {
    if (!mayDiscard()) return;
    forgetKey();
    route();
  }
  show(session,
    h("label.soft", {}, "Domain", h("select", { onchange }, choices)),
    hasKey() && h("button", { onclick: signOut }, "Sign out"));
  document.title = `${TABS.get(place.name)?.label ?? "Entity"} · ${place.domain} · Epigraph`;
}

async function draw(signal) {
  const [caller, { domains }] = await Promise.all([call("GET", "caller"), call("GET", "domains")]);
  if (signal.aborted) return null;
  const names = domains.map((each) => each.name);
  let place = readAddress();
  if (!place.domain || (caller.domains && !caller.domains.includes(place.domain))) {
    const first = names.includes("general") ? "general" : names[0] ?? caller.domains?.[0] ?? "general";
    if (place.domain) notify(`This key does not reach “${place.domain}”, so this is “${first}”.`, "warn");
    replaceAddress(address(first, "queue"));
    place = readAddress();
  }
  drawFrame(place, names);
  if (!names.includes(place.domain)) return drawNoDomain(place, names);
  const drawPage = place.id ? ITEMS.get(place.name) : TABS.get(place.name)?.draw;
  if (!drawPage) return alert("There is no such page.", "bad");
  return drawPage(pageContext(place, caller, signal));
}

const drawNoDomain = ({ domain }, names) => h("div.stack.narrow", {},
  alert(`There is no domain “${domain}”.`, "warn"),
  h("p", {}, names.length > 0 && "Choose one from the Domain menu. ",
    "A domain is made by its first episode: ", h("code", {}, "epigraph ingest FILE"), "."));

function drawFailure(error) {
  if (error instanceof URIError) return alert("There is no such page.", "bad");
  if (!(error instanceof ApiError)) reportError(error);
  if (error.status === 401) {
    show(tabs);
    show(session);
    return signInForm(route);
  }
  return h("div.stack", {},
    alert(`This page could not be loaded: ${error.message}`, "bad"),
    h("p", {}, h("button", { onclick: route }, "Try again")));
}

/** Returns whether the page was drawn, which it is not if the user has moved on. */
async function route() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  // What is typed or clicked on the old page would be lost, or go to the wrong place.
  main.inert = true;
  for (const dialog of main.querySelectorAll("dialog")) dialog.remove();
  const content = await draw(signal).catch((error) => signal.aborted || drawFailure(error));
  if (signal.aborted) return false;
  show(main, content).inert = false;
  main.querySelector("[autofocus]")?.focus({ preventScroll: true });
  return true;
}

ignoreDoubleClicks();
followAddress(route);
