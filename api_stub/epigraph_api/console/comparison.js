// A candidate's two sides, in rows that line up.

import { h } from "./dom.js";
import { counted, day, hasEnded, period, words } from "./format.js";
import {
  badge, entityLink, episodeLink, marked, pairs, statement, tonedBadge,
} from "./parts.js";

export function drawComparison(page, { a, b, matches, conflicts, weights }) {
  const line = (label, draw) =>
    h("tr", {}, h("th", { scope: "row" }, label), ["a", "b"].map((key) => h("td", {}, draw(key))));
  const sides = { a, b };
  const section = (label, draw) => {
    const cells = { a: draw(a), b: draw(b) };
    return (cells.a || cells.b) && line(label, (key) => cells[key] || h("span.soft", {}, "None"));
  };
  const evidence = (label, items, tone) => items.length > 0 && line(label, (key) =>
    h("div.stack.tight", {}, items.map((each) =>
      h("div.row", {}, badge(each.kind, tone), each[key].join(", ")))));
  return h("table.sides", {}, h("tbody", {},
    line("", (key) => heading(page, sides[key])),
    evidence("Matches", matches, "good"),
    evidence("Conflicts", conflicts, "bad"),
    weights.length > 0 && h("tr", {},
      h("th", { scope: "row" }, "Weights"), h("td", { colspan: 2 }, drawWeights(weights))),
    section("Known as", identifiers),
    section("Facts", (side) => facts(page, side)),
    section("Quotes", (side) => quotes(page, side))));
}

// In bits: each doubles the odds that the two are one person.
function drawWeights(weights) {
  const line = ({ evidence, value, bits }) => h("div.row", {},
    badge(`${bits > 0 ? "+" : ""}${bits.toFixed(1)}`, bits > 0 ? "good" : "bad"),
    evidence, value && h("span.soft", { dir: "auto" }, value));
  const bits = weights.reduce((sum, each) => sum + each.bits, 0);
  return h("div.stack.tight", {}, [...weights, { evidence: "bits in all", bits }].map(line));
}

const heading = (page, side) => [
  h("p.side-name", {}, entityLink(page, side.id, side.name)),
  h("div.row.small.soft", {}, tonedBadge(side.type), counted(side.mentions, "mention")),
];

function identifiers({ name, names, aliases, births }) {
  const entries = [
    ...names.filter((each) => each !== name).map((each) => ["name", each]),
    ...aliases.map((each) => [each.type,
      each.value + (each.shared ? " (shared)" : "") + (each.former ? " (former)" : "")]),
    ...births.map((each) => ["born", each]),
  ];
  return entries.length > 0 && pairs(entries);
}

const facts = (page, side) => side.facts.length > 0 &&
  h("ul", {}, side.facts.map((fact) => h("li", { class: hasEnded(fact) && "ended" },
    fact.source === side.id
      ? [h("span.soft", {}, `${words(fact.relation)} `),
        entityLink(page, fact.target, fact.target_name ?? fact.literal)]
      : statement(page, fact),
    " ", h("span.when", {}, period(fact)))));

const quotes = (page, side) => side.quotes.length > 0 &&
  h("div.stack.tight", {}, side.quotes.map((quote) => h("blockquote", {},
    h("p.prose", { dir: "auto" }, marked(quote.text, [side.name, ...side.names])),
    h("p.small.soft", {}, episodeLink(page, quote.episode),
      [day(quote.occurred_at), quote.channel].filter(Boolean).map((each) => ` · ${each}`)))));
