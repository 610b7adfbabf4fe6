// The merge review queue: one candidate at a time, decided by a key press.

import { ApiError } from "./api.js";
import { drawComparison } from "./comparison.js";
import { h, show } from "./dom.js";
import { counted, percent } from "./format.js";
import { drawEvent, historyList, pairOf, undoEvent } from "./history.js";
import { lastOffset, offsetOf, pager, searchBox } from "./paging.js";
import { action, alert, badge, card, empty, notify, rows, views } from "./parts.js";

const VIEWS = [["pending", "Pending"], ["deferred", "Deferred"], ["rejected", "Rejected"], ["history", "History"]];
const CHOICES = [
  { choice: "accept", key: "a", label: "Accept", kind: "primary", done: "Merged", from: ["pending", "deferred"] },
  { choice: "reject", key: "r", label: "Reject", kind: "danger", done: "Kept apart", from: ["pending", "deferred"] },
  { choice: "defer", key: "d", label: "Defer", done: "Deferred", from: ["pending"] },
  { choice: "undo", key: "b", label: "Put back", done: "Back in the queue", from: ["deferred", "rejected"] },
];
const PAGE_SIZE = 50;
const RECENT_EVENTS = 5;

// This tab's own decisions by domain, latest last. The undo key never takes back someone else's.
const ownDecisions = new Map();

export async function reviewPage(page) {
  const [status] = VIEWS.find(([name]) => name === page.query.status) ?? VIEWS[0];
  const view = status === "history" ? historyList(page) : new Review(page, status);
  await view.load();
  return h("div.stack", {},
    h("div.row.spread", {},
      h("div.row", {}, h("h1", {}, "Review"), view.count),
      views(page, VIEWS.map(([name, label]) => [label, { status: name }, name === status]))),
    status === "history" ? card("History", view.element) : view.element);
}

class Review {
  count = h("span");
  list = h("div.stack.tight");
  detail = h("div.stack");
  index = 0;
  isBusy = false;

  constructor(page, status) {
    if (!ownDecisions.has(page.domain)) ownDecisions.set(page.domain, []);
    Object.assign(this, { page, status, decisions: ownDecisions.get(page.domain) });
    this.choices = CHOICES.filter(({ from }) => from.includes(status));
    this.place = { q: page.query.q, offset: offsetOf(page.query), pair: page.query.pair };
    const search = (q) => this.go({ q, offset: 0, pair: null }, 0);
    this.element = h("div.review", {},
      h("aside.card.stack.tight", {}, searchBox("Search pairs", page.query.q, search), this.list),
      this.detail);
    addEventListener("keydown", (event) => this.onKey(event), { signal: page.signal });
  }

  /** Shows the candidate `place.pair` if it is on that page, else whichever is at `index`. */
  async load(place = this.place, index = this.index) {
    const { api } = this.page;
    const { q, offset } = place;
    const [{ total, candidates }, { events }] = await Promise.all([
      api.get(["merges"], { status: this.status, q, offset, limit: PAGE_SIZE }),
      api.get(["merges", "history"], { limit: RECENT_EVENTS }),
    ]);
    if (offset > 0 && offset >= total) {
      return this.load({ ...place, offset: lastOffset(total, PAGE_SIZE) }, PAGE_SIZE);
    }
    const current = candidates.find(({ id }) => id === place.pair) ?? candidates[index] ?? candidates.at(-1);
    const comparison = current && (await api.get(["merges", current.id]));
    Object.assign(this, { total, candidates, events, comparison, trouble: null });
    this.index = Math.max(0, candidates.indexOf(current));
    this.place = { q, offset, pair: current?.id };
    this.page.remember({ ...this.place, offset: offset || null });
    this.draw();
  }

  /** One thing at a time, so that no key press decides a pair that is not on the screen. */
  async alone(work) {
    if (this.isBusy) return;
    this.isBusy = true;
    this.element.ariaBusy = "true";
    try {
      await this.page.attempt(work);
    } finally {
      this.isBusy = false;
      this.element.ariaBusy = null;
    }
  }

  go(change, index) {
    return this.alone(() => this.load({ ...this.place, ...change }, index));
  }

  step(by) {
    const [{ offset }, to] = [this.place, this.index + by];
    if (this.candidates[to]) this.go({ pair: this.candidates[to].id });
    else if (offset + to >= 0 && offset + to < this.total) {
      this.go({ offset: Math.max(0, offset + by * PAGE_SIZE), pair: null }, by > 0 ? 0 : PAGE_SIZE);
    }
  }

  /** Saves a change. If the queue then cannot be read, the page still says that it was saved. */
  change(save, pair) {
    return this.alone(async () => {
      let done;
      try {
        notify((done = await save()));
      } catch (error) {
        // Someone else decided or changed the pair, so it is shown afresh.
        if (![404, 409].includes(error.status)) throw error;
        notify(error.message, "bad");
      }
      try {
        await this.load({ ...this.place, pair });
      } catch (error) {
        if (!done || !(error instanceof ApiError) || error.status === 401) throw error;
        this.trouble = `${done} That is saved, but the queue could not be read again: ${error.message}`;
        this.comparison = null;
        this.candidates = [];
        this.draw();
      }
    });
  }

  decide({ choice, done }) {
    const candidate = this.comparison?.candidate;
    return candidate && this.change(async () => {
      const query = choice === "undo" ? { requeue: true } : { version: candidate.version };
      const event = await this.page.api.post(["merges", candidate.id, choice], undefined, query);
      if (choice !== "undo") this.decisions.push({ ...event, candidate: candidate.id });
      return `${done}: ${pairOf(candidate)}.`;
    }, candidate.id);
  }

  undo(event = this.decisions.at(-1)) {
    const own = this.decisions.find(({ id }) => id === event?.id);
    const drop = () => own && this.decisions.splice(this.decisions.indexOf(own), 1);
    return event && this.change(async () => {
      const done = await undoEvent(this.page, own ?? event).catch((error) => {
        if ([404, 409].includes(error.status)) drop();
        throw error;
      });
      drop();
      return done;
    }, own?.candidate ?? this.place.pair);
  }

  onKey(event) {
    const isTyping = event.target.matches("input, select, textarea");
    if (isTyping || !this.element.isConnected || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.toLowerCase();
    if (key === "j") this.step(1);
    if (key === "k") this.step(-1);
    // A key that is held down must not run through the queue.
    if (event.repeat || !this.page.mayWrite) return;
    if (key === "u") this.undo();
    const chosen = this.choices.find((each) => each.key === key);
    if (chosen) this.decide(chosen);
  }

  draw() {
    const { page, place, total, events } = this;
    const items = h("ul.candidates", {}, this.candidates.map((each) => this.drawItem(each)));
    show(this.count, !this.trouble && badge(counted(total, "pair")));
    show(this.list, !this.trouble && [
      total ? items : empty("None."),
      pager({ ...place, size: PAGE_SIZE, total }, (offset) => this.go({ offset, pair: null }, 0)),
      h("p.small.soft.keys", {}, "Move with", h("kbd", {}, "J"), h("kbd", {}, "K")),
    ]);
    show(this.detail,
      h("section.card.stack", { "aria-label": "Candidate" }, this.trouble
        ? [alert(this.trouble, "warn"), h("p", {}, h("button", { onclick: () => this.go() }, "Try again"))]
        : [this.drawDecision(), this.comparison && drawComparison(page, this.comparison)]),
      !this.trouble && events.length > 0 && card("Recent decisions",
        rows(events, (event) => drawEvent(page, event, () => this.undo(event))),
        h("a", { href: page.linkWith({ status: "history" }) }, "All decisions →")));
    // The first drawing is not in the document yet, and so cannot be scrolled.
    requestAnimationFrame(() => {
      items.scrollTop = (items.querySelector("[aria-current]")?.offsetTop ?? 0) - items.clientHeight / 2;
    });
  }

  drawItem(each) {
    const side = (name, detail) => h("span", { dir: "auto" }, name, detail && h("span.soft.small", {}, ` ${detail}`));
    return h("li", {}, h("button.repeatable", {
      "aria-current": each.id === this.place.pair && "true",
      onclick: () => this.go({ pair: each.id }),
    },
    h("span", {}, side(each.a_name, each.a_detail), side(each.b_name, each.b_detail)),
    badge(percent(each.confidence), each.conflicts.length ? "warn" : "accent")));
  }

  drawDecision() {
    const keyed = (label, key, work, kind, isOff) => {
      const made = action(this.page, [label, h("kbd", {}, key.toUpperCase())], work, kind);
      made.disabled ||= isOff;
      return made;
    };
    const candidate = this.comparison?.candidate;
    return h("div.row.spread", {},
      candidate
        ? h("div", {},
          h("h2", {}, `Are these the same ${candidate.type.toLowerCase()}?`),
          h("p.soft", {}, `${percent(candidate.confidence)} · ${candidate.reason}`))
        : h("h2", {}, this.place.q ? "Nothing matches." : `Nothing is ${this.status}.`),
      h("div.row", {},
        this.choices.map((each) => keyed(each.label, each.key, () => this.decide(each), each.kind, !candidate)),
        keyed("Undo", "u", () => this.undo(), null, !this.decisions.length)));
  }
}
