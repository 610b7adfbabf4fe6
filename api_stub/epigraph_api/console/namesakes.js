// Tells apart entities that have the same name.

import { hasEnded, words } from "./format.js";

/** For each entity that has a namesake in the list, by id: an identifier or a fact, and its id. */
export async function tellApart(page, entities) {
  const namesakes = [...Map.groupBy(entities, ({ name }) => name.toLowerCase()).values()]
    .filter((group) => group.length > 1).flat();
  return new Map(await Promise.all(namesakes.map(async (each) => [each.id, await describe(page, each)])));
}

export async function describe(page, entity) {
  const { id, aliases, timeline = [] } = entity.aliases?.length
    ? entity
    : await page.api.get(["entities", entity.id], { depth: 0, limit: 5 });
  const fact = timeline.findLast((each) => each.source === id && !hasEnded(each));
  const detail = aliases.find((each) => !each.shared)?.value ??
    (fact && `${words(fact.relation)} ${fact.target_name ?? fact.literal}`);
  return detail ? `${detail} · #${id}` : `#${id}`;
}
