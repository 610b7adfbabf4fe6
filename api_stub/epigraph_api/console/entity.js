// One entity: its timeline, its neighbours, its facts and its sources.

import { queryString } from "./api.js";
import { addFact, factActions, renameEntity } from "./correction-forms.js";
import { h } from "./dom.js";
import { counted, hasEnded, number, period } from "./format.js";
import { drawNeighbours } from "./neighbours.js";
import { PagedList } from "./paging.js";
import { action, badge, card, empty, provenance, rows, sources, statement, tonedBadge } from "./parts.js";
import { askToMerge, askToSplit } from "./regrouping.js";
import { drawTimeline } from "./timeline.js";

export async function entityPage(page) {
  const facts = factList(page);
  const [entity] = await Promise.all([page.api.get(["entities", page.id], { history: true }), facts.load()]);
  const { id, timeline, neighbours, aliases, fact_count, current_fact_count, episode_count } = entity;
  return h("div.stack", {},
    h("div.row.spread", {},
      h("div.row", {},
        h("h1", { dir: "auto" }, entity.name),
        tonedBadge(entity.type),
        aliases.map(({ value, shared, former }) =>
          badge([value, shared && "(shared)", former && "(former)"].filter(Boolean).join(" ")))),
      h("div.row", {},
        action(page, "Rename…", () => renameEntity(page, entity)),
        action(page, "Merge…", () => askToMerge(page, entity)),
        action(page, "Split…", () => askToSplit(page, entity)))),
    card("Timeline",
      timeline.length ? drawTimeline(page, entity) : empty("No facts yet."),
      timeline.length < fact_count &&
        h("p.small.soft", {}, `Drawn from ${number(timeline.length)} of ${counted(fact_count, "fact")}.`)),
    h("div.columns.even", {},
      h("div.stack", {},
        card("Neighbours", neighbours.length ? await drawNeighbours(page, entity) : empty("None yet.")),
        card("Mentioned in",
          sources(page, entity.episodes.slice(0, 12), {}, 12),
          h("a", { href: page.link("episodes") + queryString({ entity: id }) },
            `${counted(episode_count, "episode")} →`))),
      h("section.card.stack", { "aria-label": "Facts" },
        h("div.row.spread", {},
          h("div.row", {}, h("h2", {}, "Facts"),
            h("span.soft", {}, `${number(current_fact_count)} current, of ${number(fact_count)}`)),
          action(page, "Add a fact…", () => addFact(page, entity))),
        facts.element)));
}

const factList = (page) => new PagedList(page, {
  size: 25,
  async fetch({ limit, offset }) {
    const { fact_count, timeline } = await page.api.get(["entities", page.id], { depth: 0, limit, offset });
    // The first pages hold the current facts, but each page comes oldest first.
    const sizes = Map.groupBy(timeline, (fact) => fact.relation);
    const items = timeline.toReversed().sort((a, b) =>
      hasEnded(a) - hasEnded(b) || sizes.get(a.relation).length - sizes.get(b.relation).length);
    return { total: fact_count, items };
  },
  draw: (facts) => rows(facts, (fact) => [
    h("div.with-action", {},
      h("p", { class: hasEnded(fact) && "ended" }, statement(page, fact)), factActions(page, fact)),
    h("p.small.soft", {}, period(fact) && `${period(fact)} · `,
      sources(page, [...new Set([fact.episode, ...fact.episodes])].filter(Boolean), { fact: fact.id })),
    provenance(fact),
  ]),
  none: "None yet.",
});
