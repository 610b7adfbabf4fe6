// The queue's health: counts, stages, what blocks it, and failures to retry.

import { h, show } from "./dom.js";
import { counted, duration, number } from "./format.js";
import { PagedList } from "./paging.js";
import { action, alert, badge, card, episodeLink, notify, pairs, rows, toneOf } from "./parts.js";
import { startPolling } from "./polling.js";

const STATES = ["queued", "running", "done", "failed"];
const STAGES = ["extract", "resolve", "promote", "dedupe", "contradict", "embed", "collide"];
const REFRESH_MILLISECONDS = 2000;

export async function queuePage(page) {
  const [summary, stageCard, domainCard, waiting] = [1, 2, 3, 4].map(() => h("div.stack"));
  const retry = (ids) => async () => {
    const { retried } = await page.api.post(["retry"], { ids });
    notify(`Queued ${counted(retried, "episode")} again.`);
    await poll.now();
  };
  const retryAll = action(page, "Retry all", retry(), "primary");
  const failures = new PagedList(page, {
    label: "Search failures",
    size: 20,
    async fetch(query) {
      const { total, failures } = await page.api.get(["failures"], query);
      // It would retry those that the search hides, too.
      retryAll.hidden = !total || !!query.q;
      return { total, items: failures };
    },
    draw: (items) => rows(items, (each) => failure(page, each, action(page, "Retry", retry([each.id])))),
    none: "Nothing has failed.",
  });
  let drawn;

  async function refresh() {
    const [status] = await Promise.all([page.api.get(["status"]), failures.load()]);
    // Drawing only on a change keeps the focus and the selection.
    if (JSON.stringify(status) === drawn) return;
    drawn = JSON.stringify(status);
    show(summary, drawSummary(status));
    show(stageCard, card("Stages", stages(status)));
    show(domainCard, card("Domain", about(page, status)));
    show(waiting, card("Waiting for another attempt", rows(status.retrying, (each) => failure(page, each))));
    waiting.hidden = !status.retrying.length;
  }

  await refresh();
  const poll = startPolling(page, REFRESH_MILLISECONDS, refresh);
  return h("div.stack", {}, poll.trouble, summary,
    h("div.columns", {},
      h("div.stack", {},
        stageCard,
        h("section.card.stack", { "aria-label": "Failures" },
          h("div.row.spread", {}, h("h2", {}, "Failures"), retryAll), failures.element),
        waiting),
      domainCard));
}

const drawSummary = (status) => [
  h("div.row", {}, h("h1", {}, "Queue"), verdict(status)),
  status.blockers.map(({ reason, is_lasting }) => alert(reason, is_lasting ? "bad" : "warn")),
  h("ul.tiles", {}, STATES.map((state) => {
    const count = status.episodes[state];
    return h("li.card", { "data-state": state, "data-tone": count > 0 && toneOf(state) },
      h("h3", {}, state), h("strong", {}, number(count)));
  })),
];

function verdict({ episodes, blockers, seconds_left }) {
  if (blockers.length) return badge("held up", "bad");
  if (episodes.queued + episodes.running > 0) {
    return badge(seconds_left ? `about ${duration(seconds_left)} left` : "working", "info");
  }
  return episodes.failed ? badge("has failures", "bad") : badge("up to date", "good");
}

function stages(status) {
  const most = Math.max(1, ...Object.values(status.stages));
  return h("ol.stages", {}, STAGES.map((stage) => {
    const count = status.stages[stage] ?? 0;
    return h("li", { class: count ? null : "soft" },
      h("strong", {}, number(count)),
      h("span.meter", {}, h("span", { style: { width: `${Math.ceil((100 * count) / most)}%` } })),
      stage);
  }));
}

const failure = (page, { id, stage, attempts, reason }, button) =>
  h("div.with-action", {},
    h("div", {},
      episodeLink(page, id),
      h("span.soft.small", {}, ` at ${stage}, after ${counted(attempts, "attempt")}`),
      h("pre", {}, reason)),
    button);

function about(page, status) {
  const { calls, input_tokens, output_tokens, embedding_tokens } = status.usage;
  const tokens = number(input_tokens + output_tokens + embedding_tokens);
  const { token_budget: budget, pending_candidates: pending } = status;
  return pairs([
    ["Workers", number(status.workers)],
    ["Extractor", status.extractor],
    ["Embedder", status.embedder],
    ["Model calls", number(calls)],
    ["Tokens", budget === null ? tokens : `${tokens} of ${number(budget)}`],
    ["To embed", status.vectors_to_make > 0 && number(status.vectors_to_make)],
    ["Paused", status.paused > 0 && counted(status.paused, "episode")],
    ["Cancelled", status.cancelled > 0 && counted(status.cancelled, "episode")],
    ["To review", h("a", { href: page.link("review") }, counted(pending, "candidate"))],
  ]);
}
