// Merges an entity with another, or splits some of its mentions off.

import { h, show } from "./dom.js";
import { counted, day } from "./format.js";
import { cancelButton, openDialog } from "./forms.js";
import { describe } from "./namesakes.js";
import { replaceAddress } from "./navigation.js";
import { PagedList, searchBox } from "./paging.js";
import { action, empty, notify, rows, tonedBadge } from "./parts.js";

const UNDO = "It can be undone under Review, in History.";

export function askToMerge(page, entity) {
  const found = h("div");
  let chosen;
  const merge = action(page, "Merge", async () => {
    await page.api.post(["merges"], { entity: chosen.id, into: entity.id });
    notify(`Merged ${chosen.text} into ${entity.name}.`);
    await page.reload();
  }, "primary");

  async function search(q) {
    merge.disabled = true;
    const { results } = q ? await page.api.get(["search"], { q, kind: "entity", limit: 8 }) : { results: [] };
    const others = await Promise.all(results.filter(({ id }) => id !== entity.id)
      .map(async (hit) => ({ ...hit, detail: await describe(page, hit) })));
    const choose = (hit) => () => { chosen = hit; merge.disabled = false; };
    show(found, others.length
      ? rows(others, (hit) => h("label.choice", {},
        h("input", { type: "radio", name: "other", onchange: choose(hit) }),
        h("span.row", {}, h("bdi", {}, hit.text), tonedBadge(hit.type), h("span.soft.small", {}, hit.detail))))
      : empty("No other entity was found."));
  }

  openDialog("Merge", (dialog) => [
    h("h2", {}, `Which other entity is also ${entity.name}?`),
    searchBox("Search entities", entity.name, (q) => page.attempt(() => search(q))),
    found,
    h("p.small.soft", {}, UNDO),
    h("div.row", {}, cancelButton(dialog), merge),
  ]);
  return search(entity.name);
}

export async function askToSplit(page, entity) {
  const episodes = new Set();
  const tally = h("span.soft");
  const split = action(page, "Split off", async () => {
    await page.api.post(["splits"], { entity: entity.id, episodes: [...episodes] });
    notify(`Split ${counted(episodes.size, "episode")} off ${entity.name}.`);
    // The name or address that led here may now fit both.
    replaceAddress(page.link("entities", entity.id));
    await page.reload();
  }, "primary");
  split.disabled = true;

  const tick = (episode) => ({ target }) => {
    episodes[target.checked ? "add" : "delete"](episode);
    split.disabled = !episodes.size;
    show(tally, episodes.size > 0 && `${counted(episodes.size, "episode")} chosen`);
  };
  const mentions = new PagedList(page, {
    isInAddress: false,
    size: 20,
    async fetch({ limit, offset }) {
      const { total, mentions } = await page.api.get(["explanations", entity.id], { limit, offset });
      return { total, items: [...Map.groupBy(mentions, (each) => each.episode)] };
    },
    draw: (items) => rows(items, ([episode, [{ name, occurred_at, channel, reason }]]) => h("label.choice", {},
      h("input", { type: "checkbox", checked: episodes.has(episode), onchange: tick(episode) }),
      h("span", {},
        h("bdi", {}, name), " in ",
        h("a", { href: page.link("episodes", episode) }, episode),
        h("p.small.soft", {}, [day(occurred_at), channel, reason].filter(Boolean).join(" · "))))),
    none: "It has no mentions.",
  });
  await mentions.load();
  openDialog("Split", (dialog) => [
    h("h2", {}, `In which episodes is ${entity.name} someone else?`),
    mentions.element,
    h("p.small.soft", {}, `Those mentions become another entity, with their facts. ${UNDO}`),
    h("div.row", {}, cancelButton(dialog), split, tally),
  ]);
}
