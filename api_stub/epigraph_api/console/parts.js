// Pieces that several pages are made of.

import { queryString } from "./api.js";
import { h } from "./dom.js";
import { counted, shortened, words } from "./format.js";

const TONES = new Map([
  ["done", "good"], ["running", "info"], ["queued", "warn"], ["failed", "bad"],
  ["Person", "accent"], ["Company", "info"], ["Location", "warn"],
]);

export const toneOf = (name) => TONES.get(name) ?? "violet";
export const badge = (text, tone) => h("span.badge", { "data-tone": tone }, text);
export const tonedBadge = (name) => badge(name, toneOf(name));
export const alert = (text, tone) => h("p.alert", { "data-tone": tone, role: "alert" }, text);
export const empty = (text) => h("p.empty", {}, text);
export const field = (label, control) => h("label.field", {}, label, control);

export const card = (title, ...children) =>
  h("section.card.stack", { "aria-label": title }, h("h2", {}, title), children);

export const rows = (items, render) =>
  h("ul.rows", {}, items.map((item) => h("li", {}, render(item))));

export const pairs = (entries) =>
  h("dl", {}, entries
    .filter(([, value]) => value || value === 0)
    .map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]));

/** `mark` is a `fact` or a `message`, which the episode's page then marks. */
export const episodeLink = (page, id, mark) =>
  h("a", { href: page.link("episodes", id) + queryString(mark), title: id }, shortened(id, 32));

export const entityLink = (page, id, name) =>
  id ? h("a", { href: page.link("entities", id), dir: "auto" }, name) : name;

/** Links to the first few episodes of a `fact` or an `entity`, and to the list of them all. */
export function sources(page, ids, of, limit = 3) {
  const shown = ids.slice(0, limit).map((id, index) =>
    [index > 0 && ", ", episodeLink(page, id, { fact: of.fact })]);
  const all = h("a", { href: page.link("episodes") + queryString(of) }, "all sources");
  return h("span.small.soft", {}, shown, ids.length > limit && [" · ", all]);
}

/** Links between the views of one page. Each view is `[label, query, isCurrent]`. */
export const views = (page, entries) =>
  h("nav.switch", {}, entries.map(([label, query, isCurrent]) =>
    h("a", { href: page.linkWith(query), "aria-current": isCurrent && "true" }, label)));

export const statement = (page, fact) => [
  entityLink(page, fact.source, fact.source_name),
  h("span.soft", {}, ` ${words(fact.relation)} `),
  entityLink(page, fact.target, fact.target_name ?? fact.literal),
  fact.value && !fact.literal?.includes(fact.value) && `: ${fact.value}`,
];

/** Who said a fact and how, and the message in which they did. */
export function provenance({ kind, speaker, source_type, quote, times_said }) {
  const how = [kind, source_type && words(source_type), speaker && `said by ${speaker}`];
  if (kind === "tie") how.push(counted(times_said, "time"));
  return [
    h("p.small.soft", { dir: "auto" }, how.filter(Boolean).join(" · ")),
    quote && h("blockquote.small", { dir: "auto" }, quote),
  ];
}

export function notify(text, tone) {
  const notice = h("p", { "data-tone": tone }, text);
  const notices = document.getElementById("notices");
  // Shown anew, so that it lies over any dialog.
  notices.togglePopover(false);
  notices.togglePopover(true);
  notices.replaceChildren(notice);
  setTimeout(() => notice.remove(), tone ? 10000 : 4000);
}

/** A button that is off while it works. */
export function button(page, label, work, kind) {
  const made = h("button", {
    type: "button",
    class: kind,
    async onclick() {
      made.disabled = true;
      await page.attempt(work);
      made.disabled = false;
    },
  }, label);
  return made;
}

/** A button that changes something, and so is off for a key that may only read. */
export function action(page, ...rest) {
  const made = button(page, ...rest);
  if (!page.mayWrite) Object.assign(made, { disabled: true, title: "This key may only read" });
  return made;
}

/** The text, with these terms marked wherever a word starts with one. */
export function marked(text, terms) {
  const patterns = terms.filter(Boolean).sort((a, b) => b.length - a.length)
    .map((term) => term.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
  if (!patterns.length) return text;
  const pieces = text.split(new RegExp(`(?<![a-z0-9])(${patterns.join("|")})`, "i"));
  return pieces.map((piece, index) => (index % 2 ? h("mark", {}, piece) : piece));
}
