// Calls the API. The key stays in this tab's session storage, and goes only in a header.

const KEY = "epigraph-key";
// A read that hangs must fail, or the poll that made it would never run again.
const READ_MILLISECONDS = 30_000;

export let wasKeyRefused = false;
export const hasKey = () => sessionStorage.getItem(KEY) !== null;
export const forgetKey = () => sessionStorage.removeItem(KEY);

export function rememberKey(key) {
  sessionStorage.setItem(KEY, key);
  wasKeyRefused = false;
}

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
  const key = sessionStorage.getItem(KEY);
  let response, text;
  try {
    // Relative, so that the console works under a proxy's prefix.
    response = await fetch(`v1/${path}`, {
      method,
      headers: key ? { Authorization: `Bearer ${key}` } : {},
      body: body && JSON.stringify(body),
      signal: method === "GET" ? AbortSignal.timeout(READ_MILLISECONDS) : null,
    });
    text = await response.text();
  } catch {
    throw new ApiError(0, "cannot reach the API");
  }
  if (response.ok) return parseJson(text);
  if (response.status === 401 && key && key === sessionStorage.getItem(KEY)) {
    forgetKey();
    wasKeyRefused = true;
  }
  // A proxy's error page is not JSON.
  const isJson = response.headers.get("Content-Type")?.includes("json");
  const message = isJson ? JSON.parse(text).error?.message : null;
  throw new ApiError(response.status, message ?? `HTTP ${response.status}`);
}

/** One domain's part of the API. Paths are lists of steps, each of which may be any text. */
export function domainApi(domain) {
  const path = (steps, query) =>
    ["domains", domain, ...steps].map(encodeURIComponent).join("/") + queryString(query);
  return {
    get: (steps, query) => call("GET", path(steps, query)),
    post: (steps, body, query) => call("POST", path(steps, query), body),
    patch: (steps, body, query) => call("PATCH", path(steps, query), body),
    delete: (steps, query) => call("DELETE", path(steps, query)),
  };
}
