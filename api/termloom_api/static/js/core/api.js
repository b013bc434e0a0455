// Calls the public HTTP API. Paths are given without /v1.

import { randomId } from "./storage.js";

const RETRIES = 3;

let ownKey = null;

/** A page keeps to one key, even if another tab signs in with a different one. */
export function useKey(key) {
  ownKey = key;
}

export const authorization = (key = ownKey) => `Bearer ${key}`;

/** Fires "unauthorized" when the server refuses the key in use, and "read" with each answer of `get`. */
export const apiEvents = new EventTarget();

/** An RFC 9457 problem. Its `status` is 0 if the server did not answer. */
export class Problem extends Error {
  constructor(fields) {
    super(fields.detail);
    Object.assign(this, fields);
  }

  /** Whether the same request may well succeed later. */
  get passing() {
    return [0, 408, 429, 502, 503, 504].includes(this.status);
  }
}

export function unreachable() {
  const detail = "The server does not answer. Check your connection, and that Termloom is still running.";
  return new Problem({ status: 0, code: "unreachable", detail });
}

/** A template tag that escapes what it inserts: path`/corpora/${name}`. */
export const path = (strings, ...values) => String.raw(strings, ...values.map(encodeURIComponent));

export function withQuery(address, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, value]) => [value].flat().map((one) => [name, one]));
  const text = new URLSearchParams(pairs.filter(([, value]) => value != null && value !== "")).toString();
  return text ? `${address}?${text}` : address;
}

/** Gives the answer's JSON, or what `read(response)` makes of it. */
export async function call(method, address, { query, body, signal, headers, key, read } = {}) {
  const once = method === "POST" && { "Idempotency-Key": randomId() };
  try {
    const response = await fetchPatiently(withQuery(`/v1${address}`, query), {
      method,
      signal,
      body: body && JSON.stringify(body),
      headers: { Authorization: authorization(key), "Content-Type": "application/json", ...once, ...headers },
    });
    if (response.status === 401 && !key) apiEvents.dispatchEvent(new Event("unauthorized"));
    if (!response.ok) throw problemFrom(response.status, await response.text());
    return response.status === 204 ? null : await (read ? read(response) : response.text().then(parseExactly));
  } catch (error) {
    throw error instanceof Problem || error.name === "AbortError" ? error : unreachable();
  }
}

/** Follows a 503's Retry-After: a few times in an outage, and for as long as a result is being refreshed. */
async function fetchPatiently(url, options) {
  for (let failures = 0; ; ) {
    const response = await fetch(url, options);
    const seconds = response.status === 503 ? parseFloat(response.headers.get("Retry-After")) : NaN;
    if (Number.isNaN(seconds)) return response;
    const { code } = problemFrom(response.status, await response.clone().text());
    if (code !== "refreshing" && ++failures > RETRIES) return response;
    await pause(seconds, options.signal);
  }
}

export async function pause(seconds, signal) {
  await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
  signal?.throwIfAborted();
}

/** An integer that a double would round, as in a document's meta, comes as its digits. */
function parseExactly(text) {
  const exact = (_, value, { source = "" } = {}) =>
    /^-?\d+$/.test(source) && !Number.isSafeInteger(value) ? source : value;
  return JSON.parse(text, /[:,[]-?\d{16}/.test(text) ? exact : undefined);
}

export function problemFrom(status, text) {
  try {
    const problem = JSON.parse(text);
    if (problem.detail) return new Problem({ ...problem, status });
  } catch {
    // A proxy's own error page.
  }
  return new Problem({ status, detail: `The server answered with status ${status}. Try again, or ask its operator.` });
}

export async function get(address, query, signal) {
  const answer = await call("GET", address, { query, signal });
  apiEvents.dispatchEvent(new CustomEvent("read", { detail: { address, query, answer } }));
  return answer;
}

export const post = (address, body = {}, signal) => call("POST", address, { body, signal });

/** The rows of an export in JSON Lines. */
export async function getLines(address, signal) {
  const text = await call("GET", address, { signal, read: (response) => response.text() });
  return text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

/** Every item of a short list. */
export async function getAll(address, query, signal) {
  const items = [];
  let cursor = null;
  do {
    const page = await getPage(address, { ...query, limit: 1000 }, cursor, signal);
    if (page.restarted) items.length = 0;
    items.push(...page.items);
    cursor = page.next;
  } while (cursor);
  return items;
}

/** The page at `cursor` or, if the list has changed since, its first page, marked as `restarted`. */
export async function getPage(address, query, cursor, signal) {
  try {
    return await get(address, { ...query, cursor }, signal);
  } catch (error) {
    if (error.code !== "list_changed") throw error;
    return { ...(await get(address, query, signal)), restarted: true };
  }
}
