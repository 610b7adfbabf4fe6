// The episodes, newest first, a page at a time.

import { h } from "./dom.js";
import { moment, shortened } from "./format.js";
import { badge, empty, rows, tonedBadge } from "./parts.js";

export async function episodesPage(page) {
  const { cursor, thread } = page.query;
  const { episodes, next_cursor } = await page.api.get(["episodes"], { cursor, thread });
  return h("div.stack.narrow", {},
    h("div.row", {}, h("h1", {}, "Episodes"), thread && badge(`thread ${thread}`)),
    h("section.card", {}, episodes.length
      ? rows(episodes, (episode) => drawEpisode(page, episode))
      : empty(["No episodes here yet. Add some with ", h("code", {}, "epigraph ingest FILE"), "."])),
    next_cursor && h("a", { href: page.linkWith({ cursor: next_cursor, thread }) }, "Older episodes →"));
}

const drawEpisode = (page, { id, title, state, occurred_at, channel, text }) =>
  h("div.stack.tight", {},
    h("div.row", {},
      h("a.title", { href: page.link("episodes", id), dir: "auto" }, shortened(title || id, 120)),
      state !== "done" && tonedBadge(state),
      h("span.when", {}, moment(occurred_at), channel && ` · ${shortened(channel, 40)}`)),
    h("p.prose", { dir: "auto" }, shortened(text.replace(/\s+/g, " "), 220)));
