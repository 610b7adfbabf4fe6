// Draws facts as bars over time: a band for each relation, and lanes where its facts overlap.

import { h } from "./dom.js";
import { hasEnded, period, words } from "./format.js";
import { toneOf } from "./parts.js";

const DAY = 86_400_000;
const MAX_LANES = 8;
const MAX_TICKS = 9;
const LAST_LABEL_PERCENT = 86;

export function drawTimeline(page, entity) {
  const scale = scaleOf(entity.timeline);
  const types = new Map(entity.neighbours.map((each) => [each.id, each.type]));
  const bands = Map.groupBy(entity.timeline.filter((fact) => !fact.withdrawn), (fact) =>
    fact.source === entity.id ? words(fact.relation) : `← ${words(fact.relation)}`);
  const at = (time) => ({ left: `${scale.place(time)}%` });

  function drawBar({ fact, left, right }) {
    const isOwn = fact.source === entity.id;
    const other = isOwn ? fact.target : fact.source;
    const label = isOwn ? fact.target_name ?? fact.literal : fact.source_name;
    const name = fact.value && !label.includes(fact.value) ? `${label}: ${fact.value}` : label;
    const looks = [hasEnded(fact) && "past", !fact.valid_at && "no-start", !fact.holds_until && "no-end"];
    return h("a", {
      class: ["bar", ...looks.filter(Boolean)].join(" "),
      href: other && page.link("entities", other),
      title: `${name} ${period(fact)}\n${fact.fact}`,
      "data-tone": toneOf(types.get(other)),
      style: { left: `${left}%`, width: `${right - left}%` },
    }, name);
  }

  return h("figure.timeline", {},
    h("div.grid", {},
      scale.ticks.map(({ time, label }) =>
        h("span.tick", { style: at(time) }, scale.place(time) < LAST_LABEL_PERCENT && label)),
      h("span.tick.today", { style: at(Date.now()) }, "today")),
    // A home or a job must not come below a band of hundreds of acquaintances.
    [...bands].sort(([, a], [, b]) => (a.length > MAX_LANES) - (b.length > MAX_LANES)).map(([label, facts]) => {
      const lanes = lanesOf(facts, scale);
      return h("div.band", {},
        h("span.soft", {}, label),
        h("div", {},
          lanes.slice(0, MAX_LANES).map((lane) => h("div.lane", {}, lane.map(drawBar))),
          lanes.length > MAX_LANES && h("p.small.soft", {}, "More are listed under Facts.")));
    }));
}

function lanesOf(facts, scale) {
  const lanes = [];
  const bars = facts.map((fact) => ({
    fact,
    left: fact.holds_from ? scale.place(Date.parse(fact.holds_from)) : 0,
    right: fact.holds_until ? scale.place(Date.parse(fact.holds_until)) : 100,
  }));
  for (const bar of bars.sort((a, b) => a.left - b.left)) {
    const lane = lanes.find((each) => each.at(-1).right <= bar.left);
    if (lane) lane.push(bar);
    else lanes.push([bar]);
  }
  return lanes;
}

/** From a little before the first date to well after the last, so an open bar has room for its name. */
function scaleOf(facts) {
  const dates = facts.flatMap((fact) => [fact.holds_from, fact.holds_until]).filter(Boolean);
  const times = [Date.now(), ...dates.map(Date.parse)];
  const [first, last] = [Math.min(...times), Math.max(...times)];
  const span = Math.max(last - first, 30 * DAY);
  const [start, end] = [last - span * 1.04, last + span * 0.12];
  const place = (time) => (100 * (time - start)) / (end - start);
  return { place, ticks: ticksBetween(start, end) };
}

function ticksBetween(start, end) {
  const monthOf = (time) => new Date(time).getUTCFullYear() * 12 + new Date(time).getUTCMonth();
  const [first, last] = [monthOf(start) + 1, monthOf(end)];
  const steps = [1, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000, 24000];
  const step = steps.find((months) => (last - first) / months < MAX_TICKS);
  const ticks = [];
  for (let month = Math.ceil(first / step) * step; month <= last; month += step) {
    const year = Math.floor(month / 12);
    const time = new Date(0).setUTCFullYear(year, month % 12);
    const label = step < 12 ? `${year}-${String((month % 12) + 1).padStart(2, "0")}` : `${year}`;
    ticks.push({ time, label });
  }
  return ticks;
}
