// Draws an entity between its neighbours. A tie that has ended is dashed.

import { h, svg } from "./dom.js";
import { hasEnded, shortened, words } from "./format.js";
import { toneOf } from "./parts.js";

const WIDTH = 560;
const ROW = 54;
const REACH = 105;
const MAX_DRAWN = 16;

export function drawNeighbours(page, entity) {
  const tied = entity.neighbours.map((neighbour) => {
    const ties = entity.edges.filter((fact) => [fact.source, fact.target].includes(neighbour.id));
    const current = ties.filter((fact) => !hasEnded(fact));
    return { ...neighbour, isPast: !current.length, ties: current.length ? current : ties };
  }).sort((a, b) => a.isPast - b.isPast);
  const drawn = tied.slice(0, MAX_DRAWN);
  const height = Math.ceil(drawn.length / 2) * ROW + 30;
  const [x, y] = [WIDTH / 2, height / 2];

  function drawNeighbour({ id, name, type, ties, isPast }, index) {
    const side = index % 2 ? -1 : 1;
    const onSide = Math.floor((drawn.length + (side > 0)) / 2);
    const [toX, toY] = [x + side * REACH, y + (Math.floor(index / 2) - (onSide - 1) / 2) * ROW];
    const bend = (x + toX) / 2;
    const relations = ties.map((fact) => `${fact.source === id ? "← " : ""}${words(fact.relation)}`);
    const label = { x: toX + side * 14, "text-anchor": side > 0 ? "start" : "end" };
    return svg("a", { href: page.link("entities", id), class: isPast && "past", "data-tone": toneOf(type) },
      svg("title", {}, `${name} (${type})`),
      svg("path", { d: `M${x} ${y} C${bend} ${y} ${bend} ${toY} ${toX} ${toY}` }),
      svg("circle", { cx: toX, cy: toY, r: 6 }),
      svg("text", { ...label, y: toY }, shortened(name, 22)),
      svg("text", { ...label, y: toY + 15, class: "relation" }, shortened([...new Set(relations)].join(", "), 26)));
  }

  const initials = entity.name.split(/\s+/).slice(0, 2).map((word) => [...word][0]).join("");
  return [
    svg("svg", { class: "neighbours", viewBox: `0 0 ${WIDTH} ${height}` },
      drawn.map(drawNeighbour),
      svg("g", { class: "centre", "data-tone": toneOf(entity.type) },
        svg("circle", { cx: x, cy: y, r: 22 }),
        svg("text", { x, y: y + 5, "text-anchor": "middle" }, initials))),
    tied.length > MAX_DRAWN && h("p.small.soft", {}, `And ${tied.length - MAX_DRAWN} more, listed under Facts.`),
  ];
}
