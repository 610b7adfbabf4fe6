// Long lists, a page at a time. The search and the page are kept in the address.

import { h, show } from "./dom.js";
import { number } from "./format.js";
import { empty } from "./parts.js";

export const offsetOf = (query) => Math.max(0, Number.parseInt(query.offset) || 0);
export const lastOffset = (total, size) => Math.max(0, Math.ceil(total / size) - 1) * size;

export function pager({ offset, size, total }, go) {
  const step = (label, to, isOff) =>
    h("button.repeatable", { type: "button", disabled: isOff, onclick: () => go(to) }, label);
  return total > size && h("div.row.spread.pager", {},
    step("Previous", Math.max(0, offset - size), offset === 0),
    h("span.small.soft", {},
      `${number(offset + 1)}–${number(Math.min(total, offset + size))} of ${number(total)}`),
    step("Next", offset + size, offset + size >= total));
}

export function searchBox(label, value, search) {
  const input = h("input", { type: "search", value, placeholder: label, "aria-label": label, dir: "auto" });
  function onsubmit(event) {
    event.preventDefault();
    search(input.value.trim());
  }
  input.addEventListener("input", () => input.value || search(""));
  return h("form.row.search", { role: "search", onsubmit }, input);
}

/**
 * `fetch({ q, limit, offset })` returns `{ total, items }`. With a `label`, the list has a search
 * box. A list in a dialog has `isInAddress` off.
 */
export class PagedList {
  body = h("div.stack");
  requests = 0;

  constructor(page, { label, isInAddress = true, ...options }) {
    Object.assign(this, { page, isInAddress, ...options });
    const query = isInAddress ? page.query : {};
    this.place = { q: query.q, offset: offsetOf(query) };
    this.element = h("div.stack", {},
      label && searchBox(label, query.q, (q) => this.go({ q, offset: 0 })), this.body);
  }

  async go(change) {
    this.place = { ...this.place, ...change };
    await this.page.attempt(() => this.load());
    if (this.element.getBoundingClientRect().top < 0) this.element.scrollIntoView();
  }

  async load() {
    const { place, size } = this;
    const request = ++this.requests;
    const { total, items } = await this.fetch({ ...place, limit: size });
    if (request !== this.requests) return;
    if (place.offset > 0 && place.offset >= total) {
      this.place = { ...place, offset: lastOffset(total, size) };
      return this.load();
    }
    if (this.isInAddress) this.page.remember({ q: place.q, offset: place.offset || null });
    // Drawing only on a change keeps the focus and the selection.
    const state = JSON.stringify([place, total, items]);
    if (state === this.drawn) return;
    this.drawn = state;
    show(this.body,
      items.length ? this.draw(items) : empty(place.q ? "Nothing matches." : this.none),
      pager({ ...place, size, total }, (offset) => this.go({ offset })));
  }
}
