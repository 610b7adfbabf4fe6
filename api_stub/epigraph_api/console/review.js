// The merge review queue: one candidate at a time, decided by a key press.

import { drawComparison } from "./comparison.js";
import { h, show } from "./dom.js";
import { counted, moment, percent } from "./format.js";
import { action, badge, card, empty, notify, rows } from "./parts.js";

const CHOICES = [
  { choice: "accept", key: "a", label: "Accept", kind: "primary", done: "Merged" },
  { choice: "reject", key: "r", label: "Reject", kind: "danger", done: "Kept apart" },
  { choice: "defer", key: "d", label: "Defer", done: "Deferred" },
];
const ACTION_TONES = new Map([["merge", "good"], ["reject", "bad"], ["defer", "warn"]]);
const RECENT_EVENTS = 8;

export async function reviewPage(page) {
  const review = new Review(page);
  await review.load();
  addEventListener("keydown", (event) => review.onKey(event), { signal: page.signal });
  return review.element;
}

const pairOf = ({ a_name, b_name }) => `${a_name ?? "(forgotten)"} and ${b_name ?? "(forgotten)"}`;

class Review {
  element = h("div.stack");
  candidates = [];
  index = 0;
  // This visit's own decisions, latest last. The undo key never takes back someone else's.
  decisions = [];
  isBusy = false;

  constructor(page) {
    this.page = page;
    this.status = page.query.status === "deferred" ? "deferred" : "pending";
  }

  get current() {
    return this.candidates[this.index];
  }

  /** Shows the candidate `wanted` if it is listed, else whichever is now at the same place. */
  async load(wanted) {
    const { api } = this.page;
    const [{ total, candidates }, { events }] = await Promise.all([
      api.get(["merges"], { status: this.status }),
      api.get(["merges", "history"], { limit: RECENT_EVENTS }),
    ]);
    const found = candidates.findIndex(wanted ?? (() => false));
    const index = found >= 0 ? found : Math.max(0, Math.min(this.index, candidates.length - 1));
    const comparison = candidates[index] && (await api.get(["merges", candidates[index].id]));
    Object.assign(this, { total, candidates, events, index, comparison });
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

  select(candidate) {
    return candidate && this.alone(() => this.load((each) => each.id === candidate.id));
  }

  decide({ choice, done }) {
    const { current, page } = this;
    if (!current || (choice === "defer" && this.status === "deferred")) return;
    return this.alone(async () => {
      await page.attempt(async () => {
        const event = await page.api.post(["merges", current.id, choice]);
        this.decisions.push({ ...event, candidate: current.id });
        notify(`${done}: ${pairOf(current)}.`);
      });
      // After a refusal too: someone else may have decided it.
      await this.load();
    });
  }

  undo(event = this.decisions.at(-1)) {
    return event && this.alone(async () => {
      const own = this.decisions.find((each) => each.id === event.id);
      try {
        await this.page.api.post(["merges", event.id, "undo"]);
        const outcome = event.action === "merge" ? "Set apart" : "Taken back";
        notify(`${outcome}: ${pairOf(own ?? event)}.`);
      } catch (error) {
        if (error.status !== 409) throw error;
        notify(error.message, "bad");
      }
      this.decisions = this.decisions.filter((each) => each !== own);
      await this.load((each) => each.id === own?.candidate);
    });
  }

  onKey(event) {
    const isTyping = event.target.matches("input, select, textarea");
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.toLowerCase();
    if (key === "j") this.select(this.candidates[this.index + 1]);
    if (key === "k") this.select(this.candidates[this.index - 1]);
    // A key that is held down must not run through the queue.
    if (event.repeat || !this.page.mayWrite) return;
    if (key === "u") this.undo();
    const chosen = CHOICES.find((each) => each.key === key);
    if (chosen) this.decide(chosen);
  }

  draw() {
    const tab = (status, label) => h("a", {
      href: this.page.linkWith({ status }),
      "aria-current": status === this.status && "true",
    }, label);
    show(this.element,
      h("div.row.spread", {},
        h("div.row", {}, h("h1", {}, "Review"), badge(counted(this.total, "candidate"))),
        h("nav.switch", {}, tab("pending", "Pending"), tab("deferred", "Deferred"))),
      h("div.review", {},
        this.drawList(),
        h("div.stack", {},
          h("section.card.stack", { "aria-label": "Candidate" },
            this.drawDecision(),
            this.comparison && drawComparison(this.page, this.comparison)),
          this.events.length > 0 && card("Recent decisions",
            rows(this.events, (event) => this.drawEvent(event))))));
    const list = this.element.querySelector(".candidates");
    list.scrollTop = (list.querySelector("[aria-current]")?.offsetTop ?? 0) - list.clientHeight / 2;
  }

  drawList() {
    const item = (each) => h("li", {}, h("button", {
      "aria-current": each === this.current && "true",
      onclick: () => this.select(each),
    },
    h("span", {}, h("span", {}, each.a_name), h("span.soft", {}, each.b_name)),
    badge(percent(each.confidence), each.conflicts.length ? "warn" : "accent")));
    return h("aside.card.candidates", {},
      this.current ? h("ul", {}, this.candidates.map(item)) : empty("None."),
      h("p.small.soft", {}, "Move with", h("kbd", {}, "J"), h("kbd", {}, "K")));
  }

  drawDecision() {
    const button = (label, key, work, kind, isOff) => {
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
        : h("h2", {}, `Nothing is ${this.status}.`),
      h("div.row", {},
        CHOICES.map((each) => button(each.label, each.key, () => this.decide(each), each.kind,
          !candidate || (each.choice === "defer" && this.status === "deferred"))),
        button("Undo", "u", () => this.undo(), null, !this.decisions.length)));
  }

  drawEvent(event) {
    const mayUndo = event.action !== "undo" && !event.undone_at;
    return h("div.with-action", {},
      h("div", {},
        h("div.row", {}, badge(event.action, ACTION_TONES.get(event.action)), pairOf(event)),
        h("p.small.soft", {}, `${event.reason} · ${event.actor} · ${moment(event.at)}`)),
      mayUndo && action(this.page, "Undo", () => this.undo(event)),
      event.undone_at && h("span.soft.small", {}, "undone"));
  }
}
