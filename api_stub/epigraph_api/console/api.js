// Calls the API. The key stays in this tab's session storage, and goes only in a header.

const KEY = "epigraph-key";

export const hasKey = () => sessionStorage.getItem(KEY) !== null;
export const rememberKey = (key) => sessionStorage.setItem(KEY, key);
export const forgetKey = () => sessionStorage.removeItem(KEY);

export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** Keeps the digits of integers too large for JavaScript, so that an edit never rounds an id. */
export const parseJson = (text) => JSON.parse(text, (_, value, context) =>
  Number.isInteger(value) && !Number.isSafeInteger(value) && JSON.rawJSON
    ? JSON.rawJSON(context.source)
    : value);

export function queryString(values = {}) {
  const given = Object.entries(values).filter(([, value]) => value || value === 0);
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

export async function call(method, path, body) {
  const headers = hasKey() ? { Authorization: `Bearer ${sessionStorage.getItem(KEY)}` } : {};
  let response;
  try {
    // Relative, so that the console works under a proxy's prefix.
    response = await fetch(`v1/${path}`, { method, headers, body: body && JSON.stringify(body) });
  } catch {
    throw new ApiError(0, "cannot reach the API");
  }
  if (response.ok) return parseJson(await response.text());
  const answer = await response.json().catch(() => ({}));
  throw new ApiError(response.status, answer.error?.message ?? `HTTP ${response.status}`);
}

/** One domain's part of the API. Paths are lists of steps, each of which may be any text. */
export function domainApi(domain) {
  const path = (steps) => ["domains", domain, ...steps].map(encodeURIComponent).join("/");
  return {
    get: (steps, query) => call("GET", path(steps) + queryString(query)),
    post: (steps, body) => call("POST", path(steps), body),
    patch: (steps, body) => call("PATCH", path(steps), body),
    delete: (steps, query) => call("DELETE", path(steps) + queryString(query)),
  };
}
