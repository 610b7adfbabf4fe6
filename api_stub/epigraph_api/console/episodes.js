// The episodes, newest first, a page at a time: all, the forgotten, or the sources of something.

import { queryString } from "./api.js";
import { h } from "./dom.js";
import { askToErase, restore } from "./forgetting.js";
import { day, moment, shortened } from "./format.js";
import { action, badge, empty, rows, tonedBadge, views } from "./parts.js";

export async function episodesPage(page) {
  const { cursor, thread, entity, fact, forgotten } = page.query;
  const filters = { thread, entity, fact, forgotten };
  const [{ episodes, next_cursor }, named] = await Promise.all([
    page.api.get(["episodes"], { cursor, ...filters }),
    entity && page.api.get(["entities", entity], { depth: 0, limit: 1 }),
  ]);
  const none = forgotten
    ? "Nothing is forgotten."
    : ["No episodes here yet. Add some with ", h("code", {}, "epigraph ingest FILE"), "."];
  return h("div.stack.narrow", {},
    h("div.row.spread", {},
      h("div.row", {}, h("h1", {}, "Episodes"),
        thread && badge(`thread ${thread}`),
        named && badge(`that mention ${named.name}`),
        fact && badge(`that state fact ${fact}`)),
      views(page, [["Kept", {}, !forgotten], ["Forgotten", { forgotten: true }, !!forgotten]])),
    h("section.card", {}, episodes.length
      ? rows(episodes, (episode) => (forgotten ? drawForgotten : drawEpisode)(page, episode))
      : empty(none)),
    next_cursor && h("a", { href: page.linkWith({ cursor: next_cursor, ...filters }) }, "Older episodes →"));
}

const drawEpisode = (page, { id, title, state, occurred_at, forgotten_at, channel, text }) =>
  h("div.stack.tight", {},
    h("div.row", {},
      h("a.title", { href: page.link("episodes", id) + queryString({ fact: page.query.fact }), dir: "auto" },
        shortened(title || id, 120)),
      forgotten_at ? badge(`forgotten ${day(forgotten_at)}`) : state !== "done" && tonedBadge(state),
      h("span.soft.small", {}, moment(occurred_at), channel && ` · ${shortened(channel, 40)}`)),
    h("p.prose", { dir: "auto" }, shortened(text.replace(/\s+/g, " "), 220)));

const drawForgotten = (page, episode) => h("div.with-action", {},
  drawEpisode(page, episode),
  h("div.actions", {},
    action(page, "Restore", () => restore(page, episode.id)),
    action(page, "Erase…", () => askToErase(page, episode.id), "danger")));
