// Draws an entity beside its neighbours. A tie that has ended is dashed.
// Only the lines are SVG: the names are HTML, so they keep their size on a narrow screen.

import { h, svg } from "./dom.js";
import { hasEnded, words } from "./format.js";
import { tellApart } from "./namesakes.js";
import { toneOf } from "./parts.js";

const ROW = 48;
const REACH = 84;
const RADIUS = 22;
const MAX_DRAWN = 16;

export async function drawNeighbours(page, entity) {
  const tied = entity.neighbours.map((neighbour) => {
    const ties = entity.edges.filter((fact) => [fact.source, fact.target].includes(neighbour.id));
    const current = ties.filter((fact) => !hasEnded(fact));
    return { ...neighbour, isPast: !current.length, ties: current.length ? current : ties };
  });
  // A spouse or an employer comes before one of a hundred acquaintances.
  const byRelation = Map.groupBy(entity.edges, (fact) => fact.relation);
  const commonness = ({ ties }) => Math.min(...ties.map((fact) => byRelation.get(fact.relation).length));
  const drawn = tied.sort((a, b) => a.isPast - b.isPast || commonness(a) - commonness(b)).slice(0, MAX_DRAWN);
  const details = await tellApart(page, drawn);

  const onLeft = matchMedia("(max-width: 600px)").matches ? 0 : Math.floor(drawn.length / 2);
  const [right, left] = [drawn.slice(0, drawn.length - onLeft), drawn.slice(drawn.length - onLeft)];
  const height = right.length * ROW;
  const [x, y] = [onLeft ? REACH + 8 : RADIUS + 1, height / 2];

  const lines = (side, direction) => side.map(({ type, isPast }, index) => {
    const [toX, toY] = [x + direction * REACH, y + (index - (side.length - 1) / 2) * ROW];
    const bend = (x + toX) / 2;
    return svg("g", { class: isPast && "past", "data-tone": toneOf(type) },
      svg("path", { d: `M${x} ${y} C${bend} ${y} ${bend} ${toY} ${toX} ${toY}` }),
      svg("circle", { cx: toX, cy: toY, r: 6 }));
  });
  const names = (side) => h("div", {}, side.map(({ id, name, type, ties }) => {
    const relations = ties.map((fact) => `${fact.source === id ? "← " : ""}${words(fact.relation)}`);
    const about = [details.get(id), ...new Set(relations)].filter(Boolean).join(", ");
    return h("a", { href: page.link("entities", id), title: `${name} (${type}): ${about}`, style: { height: `${ROW}px` } },
      h("span", {}, h("bdi", {}, name)), h("span.small.soft", {}, about));
  }));

  const initials = entity.name.split(/\s+/).slice(0, 2).map((word) => [...word][0]).join("");
  return [
    h("div.neighbours", {},
      onLeft > 0 && names(left),
      svg("svg", { width: x + REACH + 8, height, "aria-hidden": "true" },
        lines(left, -1), lines(right, 1),
        svg("g", { "data-tone": toneOf(entity.type) },
          svg("circle", { cx: x, cy: y, r: RADIUS }),
          svg("text", { x, y: y + 5, "text-anchor": "middle" }, initials))),
      names(right)),
    tied.length > MAX_DRAWN && h("p.small.soft", {}, "More are listed under Facts."),
  ];
}
