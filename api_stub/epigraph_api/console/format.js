// Numbers, times and names as the console writes them. Times are in UTC, as they are stored.

export const number = (value) => Number(value.rawJSON ?? value).toLocaleString("en");

export const counted = (count, noun, plural = `${noun}s`) =>
  `${number(count)} ${count === 1 ? noun : plural}`;

export const day = (instant) => instant.slice(0, 10);

export const moment = (instant) =>
  /^.{10}T00:00:00Z$/.test(instant) ? day(instant) : `${day(instant)} ${instant.slice(11, 16)} UTC`;

export function duration(seconds) {
  const units = [[86400, "d"], [3600, "h"], [60, "min"]];
  const [size, unit] = units.find(([size]) => seconds >= 2 * size) ?? [1, "s"];
  return `${Math.round(seconds / size)} ${unit}`;
}

export const words = (name) => name.toLowerCase().replaceAll("_", " ");

export function shortened(text, length) {
  const characters = [...text];
  return characters.length > length ? `${characters.slice(0, length - 1).join("")}…` : text;
}

export const percent = (share) => `${Math.round(share * 100)}%`;

/** Dates as they were stated, or else when it was said. */
export function period({ valid_at, invalid_at, holds_from, holds_until, kind, withdrawn }) {
  if (withdrawn) return kind === "plan" ? "cancelled" : "withdrawn";
  if (kind === "plan" && valid_at && !invalid_at && holds_until) return `for ${day(valid_at)}`;
  if (kind === "event" && !invalid_at) return valid_at ? day(valid_at) : "";
  const [start, end] = [valid_at ?? holds_from, invalid_at ?? holds_until].map((at) => at && day(at));
  const since = start && (valid_at ? start : `at least ${start}`);
  if (start && end) return valid_at ? `${start} to ${end}` : `until ${end}`;
  return end ? `until ${end}` : start ? `since ${since}` : "";
}

export const hasEnded = (fact) => fact.withdrawn || Date.parse(fact.holds_until) <= Date.now();
