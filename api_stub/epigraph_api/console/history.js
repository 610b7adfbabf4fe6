// The history of merges and of reviewers' decisions, and taking one back.

import { h } from "./dom.js";
import { moment } from "./format.js";
import { PagedList } from "./paging.js";
import { action, badge, entityLink, notify, rows } from "./parts.js";

const ACTION_TONES = new Map([["merge", "good"], ["reject", "bad"], ["defer", "warn"]]);
const FORGOTTEN = "(forgotten)";

export const pairOf = ({ a_name, b_name }) => `${a_name ?? FORGOTTEN} and ${b_name ?? FORGOTTEN}`;

/** Returns what to tell the user. A merge that a rule made would only be made again if requeued. */
export async function undoEvent(page, event) {
  const requeue = event.actor !== "automatic";
  await page.api.post(["merges", event.id, "undo"], undefined, { requeue });
  return `${requeue ? "Taken back" : "Set apart"}: ${pairOf(event)}.`;
}

export function historyList(page) {
  const undo = (event) => async () => {
    notify(await undoEvent(page, event));
    await page.reload();
  };
  return new PagedList(page, {
    label: "Search history",
    size: 25,
    async fetch(query) {
      const { total, events } = await page.api.get(["merges", "history"], query);
      return { total, items: events };
    },
    draw: (events) => rows(events, (event) => drawEvent(page, event, undo(event))),
    none: "Nothing has been merged or decided yet.",
  });
}

export function drawEvent(page, event, undo) {
  const side = (key) => h("span", {},
    entityLink(page, event[key], event[`${key}_name`] ?? FORGOTTEN),
    event[`${key}_detail`] && h("span.soft.small", {}, ` ${event[`${key}_detail`]}`));
  return h("div.with-action", {},
    h("div", {},
      h("div.row", {}, badge(event.action, ACTION_TONES.get(event.action)), side("a"), "and", side("b")),
      h("p.small.soft", {}, `${event.reason} · ${event.actor} · ${moment(event.at)}`)),
    event.action !== "undo" && !event.undone_at && action(page, "Undo", undo),
    event.undone_at && h("span.when", {}, "undone"));
}
