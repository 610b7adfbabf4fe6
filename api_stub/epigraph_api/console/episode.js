// One episode: read it, see what it gave, correct it, forget it or restore it.

import { h, show } from "./dom.js";
import { drawEditor } from "./editor.js";
import { hasEnded, moment, period } from "./format.js";
import {
  action, alert, badge, card, empty, entityLink, notify, pairs, provenance, rows, statement,
  tonedBadge,
} from "./parts.js";

const REFRESH_MILLISECONDS = 1000;

export async function episodePage(page) {
  const view = h("div.stack");
  const load = () => page.api.get(["episode-details", page.id]);
  const isBeingChanged = () => view.querySelector("form, dialog") !== null;
  let episode;

  // While it is in the pipeline, the page follows it.
  function follow() {
    if (!["queued", "running"].includes(episode.state)) return;
    setTimeout(() => page.signal.aborted || page.attempt(async () => {
      const latest = await load();
      if (!isBeingChanged() && JSON.stringify(latest) !== JSON.stringify(episode)) {
        episode = latest;
        show(view, drawEpisode(page, episode, view));
      }
      follow();
    }), REFRESH_MILLISECONDS);
  }

  try {
    episode = await load();
  } catch (error) {
    if (error.status !== 404) throw error;
    return drawMissing(page);
  }
  follow();
  return show(view, drawEpisode(page, episode, view));
}

function drawEpisode(page, episode, view) {
  const latest = episode.versions.at(-1);
  const text = card("Text", h("p.prose", { dir: "auto" }, episode.text));
  const edit = () => show(text, h("h2", {}, "Edit"), drawEditor(page, latest.fields));
  async function retry() {
    await page.api.post(["retry"], { ids: [page.id] });
    await page.reload();
  }
  return [
    h("div.row.spread", {},
      h("div.row", {}, h("h1", { dir: "auto" }, episode.title || episode.id), tonedBadge(episode.state)),
      h("div.row", {},
        episode.state === "failed" && action(page, "Retry", retry, "primary"),
        action(page, "Edit", edit),
        action(page, "Forget…", () => askToForget(page, view), "danger"))),
    episode.error && alert(episode.error, episode.state === "failed" ? "bad" : "warn"),
    latest.version > episode.version && alert(
      `This is version ${episode.version}. Version ${latest.version} takes its place once its facts are ready.`,
      "info"),
    h("div.columns", {},
      h("div.stack", {}, text, card("Facts", drawFacts(page, episode))),
      h("div.stack", {},
        card("Details", drawDetails(page, episode)),
        episode.entities.length > 0 && card("Entities", rows(episode.entities, ({ id, name, type }) =>
          h("div.row.spread", {}, entityLink(page, id, name), tonedBadge(type)))),
        card("Versions", rows(episode.versions.toReversed(), drawVersion)))),
  ];
}

const drawFacts = (page, { facts, state }) => facts.length
  ? rows(facts, (fact) => [
    h("div.row.spread", {},
      h("p", { class: hasEnded(fact) && "ended" }, statement(page, fact)),
      h("span.when", {}, period(fact))),
    provenance(fact),
  ])
  : empty(state === "done" ? "It states no facts." : "None yet.");

const drawDetails = (page, { id, occurred_at, channel, thread, path, tags }) => pairs([
  ["Id", id],
  ["Occurred", moment(occurred_at)],
  ["Channel", channel],
  ["Thread", thread && h("a", { href: page.linkWith({ thread }) }, thread)],
  ["Path", path],
  ["Tags", tags.length > 0 && h("div.row", {}, tags.map((tag) => badge(tag)))],
]);

const drawVersion = ({ version, accepted_at, is_live, fields }) =>
  h("details", {},
    h("summary", {}, `Version ${version} `, is_live && badge("live", "good"), " ",
      h("span.when", {}, moment(accepted_at))),
    h("pre", {}, JSON.stringify(fields, null, 2)));

async function askToForget(page, view) {
  const { hard: mustErase } = await page.api.delete(["episodes", page.id], { dry_run: true });
  const forget = (hard) => async () => {
    const gone = await page.api.delete(["episodes", page.id], { hard });
    notify(gone.hard ? "Erased for good." : "Forgotten.");
    if (gone.hard) location.hash = page.link("episodes");
    else await page.reload();
  };
  const dialog = h("dialog.card", { onclose: () => dialog.remove() }, h("div.stack", {},
    h("h2", {}, "Forget this episode?"),
    h("p", {}, "The graph becomes the one you would have had without it. ", mustErase
      ? "This domain always erases, which cannot be undone."
      : "A forgotten episode can be restored. An erased one is gone for good."),
    h("div.row", {},
      h("button", { onclick: () => dialog.close() }, "Cancel"),
      action(page, "Erase for good", forget(true), "danger"),
      !mustErase && action(page, "Forget", forget(false), "primary"))));
  view.append(dialog);
  dialog.showModal();
}

function drawMissing(page) {
  async function restore() {
    await page.api.post(["episodes", page.id, "restore"]);
    notify("Restored.");
    await page.reload();
  }
  return h("div.stack.narrow", {},
    h("h1", { dir: "auto" }, page.id),
    h("div.card.row.spread", {},
      h("p", {}, "This episode is forgotten, or there is none with this id."),
      action(page, "Restore", restore, "primary")));
}
