// One entity: its timeline, its neighbours, its facts and its sources.

import { h } from "./dom.js";
import { hasEnded, period } from "./format.js";
import { drawNeighbours } from "./neighbours.js";
import { alert, badge, card, empty, provenance, rows, sources, statement, tonedBadge } from "./parts.js";
import { drawTimeline } from "./timeline.js";

export async function entityPage(page) {
  const entity = await page.api.get(["entities", page.id], { history: true });
  const { timeline, neighbours, aliases } = entity;
  return h("div.stack", {},
    h("div.row", {},
      h("h1", { dir: "auto" }, entity.name),
      tonedBadge(entity.type),
      aliases.map(({ value, shared, former }) =>
        badge([value, shared && "(shared)", former && "(former)"].filter(Boolean).join(" ")))),
    entity.truncated && alert("Only the latest facts are shown.", "warn"),
    card("Timeline", timeline.length ? drawTimeline(page, entity) : empty("No facts yet.")),
    h("div.columns.even", {},
      h("div.stack", {},
        card("Neighbours", neighbours.length ? drawNeighbours(page, entity) : empty("None yet.")),
        card("Mentioned in", sources(page, entity.episodes, 20))),
      timeline.length > 0 && card("Facts", rows(timeline.toReversed(), (fact) => [
        h("p", { class: hasEnded(fact) && "ended" }, statement(page, fact)),
        h("p.small.soft", {}, period(fact) && `${period(fact)} · `, sources(page, fact.episodes)),
        provenance(fact),
      ]))));
}
