// An episode's text: a chat as its messages, with the one that a link points to marked.

import { h, show } from "./dom.js";
import { messageEditor } from "./editor.js";
import { moment } from "./format.js";
import { mayDiscard } from "./forms.js";
import { offsetOf, pager } from "./paging.js";
import { action, badge, marked } from "./parts.js";

const PAGE_SIZE = 200;

export function drawTranscript(page, episode) {
  const parts = episode.parts.filter(({ text }) => text.trim());
  if (!parts.length) return h("p.prose", { dir: "auto" }, episode.text);
  const { part: target, words } = whatToMark(page.query, episode, parts);
  const element = h("div.stack");

  function draw(offset) {
    return show(element,
      h("ol.transcript", {}, parts.slice(offset, offset + PAGE_SIZE).map((part) =>
        drawPart(page, episode, part, part === target && words))),
      pager({ offset, size: PAGE_SIZE, total: parts.length }, (to) => {
        if (!mayDiscard(element)) return;
        page.remember({ offset: to });
        draw(to).scrollIntoView();
      }));
  }

  const index = "offset" in page.query ? offsetOf(page.query) : Math.max(0, parts.indexOf(target));
  return draw(Math.floor(Math.min(index, parts.length - 1) / PAGE_SIZE) * PAGE_SIZE);
}

/** A fact knows its message in one episode only. In its other sources, its object is looked for. */
function whatToMark(query, episode, parts) {
  const fact = episode.facts.find(({ id }) => id === query.fact);
  const isQuoted = fact?.episode === episode.id;
  const number = Number(query.message) || (isQuoted && fact.message);
  const object = fact && (fact.target_name ?? fact.literal);
  const has = ({ text }, words) => words && text.toLowerCase().includes(words.toLowerCase());
  const part = parts.find((each) => (number ? each.number === number : has(each, object)));
  return { part, words: [part && has(part, fact?.quote) ? fact.quote : object] };
}

function drawPart(page, episode, part, words) {
  const { speaker, role, at, text, message } = part;
  const isMessage = message !== null;
  const body = h("div");
  const read = () => {
    show(body, h("p.prose", { dir: "auto" }, words ? marked(text, words) : text));
    edit.hidden = false;
  };
  const edit = action(page, "Edit message", () => {
    edit.hidden = true;
    show(body, messageEditor(page, episode, part, read)).querySelector("textarea").focus();
  }, "quiet");
  read();
  return h("li", { class: words && "marked" },
    (isMessage || speaker) && h("div.with-action", {},
      h("div.row", {},
        speaker && h("bdi.title", {}, speaker),
        role !== "user" && role !== speaker && badge(role),
        h("time.when", { datetime: at }, moment(at))),
      isMessage && edit),
    body);
}
