// One episode: read it, see what it gave, correct it, forget it or restore it.

import { factActions } from "./correction-forms.js";
import { h, show } from "./dom.js";
import { episodeEditor } from "./editor.js";
import { askToErase, askToForget, restore } from "./forgetting.js";
import { hasEnded, moment, period } from "./format.js";
import { tellApart } from "./namesakes.js";
import {
  action, alert, badge, card, empty, entityLink, pairs, provenance, rows, statement, tonedBadge,
} from "./parts.js";
import { startPolling } from "./polling.js";
import { drawTranscript } from "./transcript.js";

const REFRESH_MILLISECONDS = 1000;

export async function episodePage(context) {
  const view = h("div.stack");
  let episode;
  let isStale = true;

  // While it is in the pipeline, the page follows it, but never from under a form.
  async function follow() {
    if (!isStale && !["queued", "running"].includes(episode.state)) return;
    const latest = await page.api.get(["episode-details", page.id]);
    const details = await tellApart(page, latest.entities);
    if (view.querySelector("form")) return;
    if (JSON.stringify(latest) !== JSON.stringify(episode)) show(view, drawEpisode(page, latest, details));
    [episode, isStale] = [latest, false];
  }

  const page = {
    ...context,
    refresh() {
      isStale = true;
      return poll.now();
    },
  };
  try {
    await follow();
  } catch (error) {
    if (error.status !== 404) throw error;
    return drawMissing(page);
  }
  const poll = startPolling(page, REFRESH_MILLISECONDS, follow);
  return h("div.stack", {}, poll.trouble, view);
}

function drawEpisode(page, episode, details) {
  const latest = episode.versions.at(-1);
  const editor = h("section.card.stack", { "aria-label": "Edit", hidden: true });
  function edit() {
    const close = () => { show(editor).hidden = true; };
    if (editor.hidden) show(editor, h("h2", {}, "Edit"), episodeEditor(page, episode, close)).hidden = false;
    editor.querySelector("input").focus();
  }
  async function retry() {
    await page.api.post(["retry"], { ids: [page.id] });
    await page.refresh();
  }
  const drawEntity = ({ id, name, type }) => h("div.row.spread", {},
    h("span", {}, entityLink(page, id, name), details.has(id) && h("span.soft.small", {}, ` ${details.get(id)}`)),
    tonedBadge(type));
  return [
    h("div.row.spread", {},
      h("div.row", {}, h("h1", { dir: "auto" }, episode.title || episode.id), tonedBadge(episode.state)),
      h("div.row", {},
        episode.state === "failed" && action(page, "Retry", retry, "primary"),
        action(page, "Edit", edit),
        action(page, "Forget…", () => askToForget(page, page.id), "danger"))),
    episode.error && alert(episode.error, episode.state === "failed" ? "bad" : "warn"),
    latest.version > episode.version && alert(
      `This is version ${episode.version}. Version ${latest.version} takes its place once its facts are ready.`,
      "info"),
    h("div.columns", {},
      h("div.stack", {}, editor, card("Text", drawTranscript(page, episode)), card("Facts", drawFacts(page, episode))),
      h("div.stack", {},
        card("Details", drawDetails(page, episode)),
        episode.entities.length > 0 && card("Entities", rows(episode.entities, drawEntity)),
        episode.dropped.length > 0 && card("Left out", rows(episode.dropped, ({ text, reason }) =>
          [h("p", { dir: "auto" }, text), h("p.small.soft", {}, reason)])),
        card("Versions", rows(episode.versions.toReversed(), drawVersion)))),
  ];
}

const drawFacts = (page, { facts, state }) => facts.length
  ? rows(facts, (fact) => [
    h("div.with-action", {},
      h("p", { class: hasEnded(fact) && "ended" }, statement(page, fact), " ", h("span.when", {}, period(fact))),
      factActions(page, fact)),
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

const drawMissing = (page) => h("div.stack.narrow", {},
  h("h1", { dir: "auto" }, page.id),
  h("div.card.row.spread", {},
    h("p", {}, "This episode is ", h("a", { href: page.linkWith({ forgotten: true }) }, "forgotten"),
      ", or there is none with this id."),
    h("div.row", {},
      action(page, "Restore", () => restore(page, page.id), "primary"),
      action(page, "Erase…", () => askToErase(page, page.id), "danger"))));
