// The corrections that were made, and the two that start from words: forgetting and redacting.

import { undoCorrection } from "./correction-forms.js";
import { h } from "./dom.js";
import { askWithDryRun } from "./dry-run.js";
import { counted, moment } from "./format.js";
import { valuesOf } from "./forms.js";
import { offsetOf } from "./paging.js";
import { action, alert, badge, empty, field, marked, rows } from "./parts.js";

const PAGE_SIZE = 25;

export async function correctionsPage(page) {
  const offset = offsetOf(page.query);
  const { corrections } = await page.api.get(["corrections"], { offset, limit: PAGE_SIZE + 1 });
  return h("div.stack.narrow", {},
    h("div.row.spread", {},
      h("h1", {}, "Corrections"),
      h("div.row", {},
        action(page, "Forget about…", () => forgetAbout(page)),
        action(page, "Redact…", () => redact(page), "danger"))),
    h("section.card", { "aria-label": "Corrections" }, corrections.length
      ? rows(corrections.slice(0, PAGE_SIZE), (each) => drawCorrection(page, each))
      : empty("None here. A fact is corrected on the page of its entity or its episode.")),
    corrections.length > PAGE_SIZE &&
      h("a", { href: page.linkWith({ offset: offset + PAGE_SIZE }) }, "Older corrections →"));
}

const drawCorrection = (page, correction) => h("div.with-action", {},
  h("div", {},
    h("p", {}, badge(correction.kind), " ", h("bdi", {}, correction.summary)),
    h("p.small.soft", {}, `${correction.actor} · ${moment(correction.at)}`)),
  action(page, "Undo…", () => undoCorrection(page, correction)));

const forgetAbout = (page) => askWithDryRun(page, {
  title: "Forget about something",
  about: "Lists the facts and messages that match. Those that are ticked are taken: facts are withdrawn, and words are erased for good.",
  controls: [field("About", h("input", { name: "query", required: true, placeholder: "my address", dir: "auto" }))],
  confirm: "Forget these",
  kind: "danger",
  async preview(form) {
    const { query } = valuesOf(form);
    const { items, is_guess } = await page.api.post(["forget-about"], { query });
    if (!items.length) return { content: alert("Nothing matches.", "info") };
    const boxes = new Map(items.map((item) => [item, h("input", { type: "checkbox", checked: !is_guess })]));
    return {
      content: rows(items, (item) => h("label.choice", {}, boxes.get(item),
        h("span", {}, badge(item.kind), " ", h("bdi", {}, item.text),
          item.episode && h("span.small.soft", {}, ` ${item.episode}`)))),
      async apply() {
        const chosen = items.filter((item) => boxes.get(item).checked).map(({ id }) => id);
        if (chosen.length) await page.api.post(["forget-about"], { query, items: chosen });
        return `Forgot ${counted(chosen.length, "item")}.`;
      },
    };
  },
});

const redact = (page) => askWithDryRun(page, {
  title: "Redact a phrase",
  about: "Erases it from every version of every episode, and from all that was made of them. This cannot be undone.",
  controls: [field("Phrase", h("input", { name: "text", required: true, autocomplete: "off", dir: "auto" }))],
  confirm: "Erase for good",
  kind: "danger",
  async preview(form) {
    const { text } = valuesOf(form);
    const { episodes, ids_left } = await page.api.post(["redact"], { text, dry_run: true });
    if (!episodes.length) return { content: alert("No episode has that phrase.", "info") };
    return {
      content: [
        h("p.title", {}, `It is in ${counted(episodes.length, "episode")}.`),
        rows(episodes, ({ id, excerpt }) =>
          [h("p.small.soft", {}, id), excerpt && h("p.prose", { dir: "auto" }, marked(excerpt, [text]))]),
        ids_left.length > 0 && alert(`An id is never changed, so it stays in: ${ids_left.join(", ")}`, "warn"),
      ],
      async apply() {
        const done = await page.api.post(["redact"], { text, confirm: true });
        return `Erased it from ${counted(done.episodes.length, "episode")}.`;
      },
    };
  },
});
