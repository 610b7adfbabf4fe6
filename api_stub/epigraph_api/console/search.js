// Search over episodes, facts and entities.

import { queryString } from "./api.js";
import { h } from "./dom.js";
import { day, period, shortened } from "./format.js";
import { tellApart } from "./namesakes.js";
import { alert, badge, empty, marked, rows, sources, tonedBadge } from "./parts.js";

const KINDS = [["", "Everything"], ["entity", "Entities"], ["fact", "Facts"], ["episode", "Episodes"]];
const LIMIT = 30;

export async function searchPage(page) {
  const { q, kind, history } = page.query;
  const found = q && (await page.api.get(["search"], { q, kind, history, limit: LIMIT }));
  const details = found && (await tellApart(page, found.results
    .filter((hit) => hit.kind === "entity").map(({ id, text }) => ({ id, name: text }))));
  return h("div.stack.narrow", {},
    h("h1", {}, "Search"),
    form(page),
    found ? results(page, found, details) : empty('Ask in plain words. "A phrase" must be there, and a -word must not.'));
}

function form(page) {
  const { q, kind, history } = page.query;
  const submit = (event) => event.target.form.requestSubmit();
  function onsubmit(event) {
    event.preventDefault();
    const address = page.linkWith(Object.fromEntries(new FormData(event.target)));
    if (address === location.hash) page.reload();
    else location.hash = address;
  }
  return h("form.row.search", { onsubmit, role: "search" },
    h("input", {
      name: "q", type: "search", value: q, autofocus: true, "aria-label": "Query",
      placeholder: "A name, a question, some words",
      onfocus: ({ target }) => target.setSelectionRange(target.value.length, target.value.length),
    }),
    h("select", { name: "kind", "aria-label": "Kind", onchange: submit },
      KINDS.map(([value, label]) => h("option", { value, selected: value === kind }, label))),
    h("label.row.soft", {},
      h("input", { name: "history", type: "checkbox", value: "true", checked: !!history, onchange: submit }),
      "Ended facts"),
    h("button.primary", {}, "Search"));
}

function results(page, { results, notes, words_matched }, details) {
  const terms = page.query.q.split(/[\s"?,]+/).filter((term) => term.length > 2);
  return [
    notes.map((note) => alert(note, "warn")),
    results.length > 0 && words_matched === false &&
      alert("No word of the query matched. These are only the nearest in meaning.", "warn"),
    h("section.card", { "aria-label": "Results" },
      results.length ? rows(results, (hit) => drawHit(page, hit, terms, details)) : empty("Nothing was found.")),
  ];
}

function drawHit(page, hit, terms, details) {
  const { quote, kind } = hit;
  const title = kind === "episode" ? hit.title || hit.id : hit.text;
  const source = quote?.episode ?? hit.episodes[0];
  const mark = { message: quote?.message ?? hit.message, fact: kind === "fact" && hit.id };
  const href = kind === "entity"
    ? page.link("entities", hit.id)
    : source && page.link("episodes", source) + queryString(mark);
  const said = quote?.text ?? (kind === "episode" && hit.text);
  return h("div.stack.tight", {},
    h("div.row", {},
      kind === "entity" ? tonedBadge(hit.type) : badge(kind),
      h("a.title", { href, dir: "auto" }, shortened(title, 200)),
      kind === "entity" && details.has(hit.id) && h("span.soft", { dir: "auto" }, details.get(hit.id)),
      h("span.when", {}, hit.occurred_at ? day(hit.occurred_at) : period(hit))),
    said && h("blockquote.prose", { dir: "auto" },
      quote?.speaker && h("span.soft", {}, `${quote.speaker}: `), marked(shortened(said, 600), terms)),
    kind !== "episode" && source &&
      h("p.small.soft", {}, "From ", sources(page, hit.episodes, { [kind]: hit.id })));
}
