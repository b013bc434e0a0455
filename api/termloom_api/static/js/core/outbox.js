// Judgements are written to the browser's storage before they are sent, and leave it once the server has them.
//
// Each has a storage key of its own, so that tabs cannot overwrite one another's. Its id is also its Idempotency-Key,
// so it counts once however often it is sent, and by whichever tab.

import { call, Problem } from "./api.js";
import { randomId } from "./storage.js";

const PREFIX = "termloom.outbox.";
const RETRY_MS = 2000;
const TIMEOUT_MS = 20_000;

const events = new EventTarget();
let workspace = null;
let mayWrite = false;
let sending = false;
let retryTimer;

/** Why sending has stopped for now, or null. */
export let obstacle = null;

/** Listeners get `{ sent, answer }` if an entry has reached the server; no `answer` if another tab sent it. */
export function onOutboxChange(listener, signal) {
  events.addEventListener("change", (event) => listener(event.detail), { signal });
}

const announce = (detail = {}) => events.dispatchEvent(new CustomEvent("change", { detail }));
const save = (entry) => localStorage.setItem(PREFIX + entry.id, JSON.stringify(entry));

/** Oldest first. An entry that the server would not take has its reason in `refused`. */
export function waiting(resource) {
  return Object.keys(localStorage)
    .filter((key) => key.startsWith(PREFIX))
    .map((key) => JSON.parse(localStorage.getItem(key)))
    .filter((entry) => entry?.workspace === workspace && (!resource || entry.resource === resource))
    .sort((a, b) => a.order - b.order);
}

/** Posts `body` to `resource/action`. Until it has arrived, views show its `effect`: `[id, verdict]`. */
export function enqueue({ resource, action, body, effect }) {
  if (!mayWrite) throw new Problem({ detail: "Your key can only read. To judge, sign in with a write key." });
  const order = (waiting().at(-1)?.order ?? 0) + 1;
  save({ id: randomId(), order, workspace, resource, action, body, effect });
  announce();
  flush();
}

export function retryRefused() {
  for (const entry of waiting()) save({ ...entry, refused: undefined });
  announce();
  flush();
}

export function discard(entries) {
  for (const entry of entries) localStorage.removeItem(PREFIX + entry.id);
  announce();
  flush();
}

/** Order matters within a resource, so a refused entry holds back those after it. */
export function heldBack() {
  const entries = waiting();
  const blocked = new Set(entries.filter((entry) => entry.refused).map((entry) => entry.resource));
  return entries.filter((entry) => blocked.has(entry.resource));
}

function nextToSend() {
  const held = new Set(heldBack().map((entry) => entry.id));
  return waiting().find((entry) => !held.has(entry.id));
}

async function flush() {
  if (sending) return;
  sending = true;
  clearTimeout(retryTimer);
  try {
    for (let entry = nextToSend(); entry; entry = nextToSend()) await send(entry);
  } catch (error) {
    obstacle = error;
    retryTimer = setTimeout(flush, Math.max(RETRY_MS, 1000 * (error.retry_after ?? 0)));
    announce();
  } finally {
    sending = false;
  }
}

async function send(entry) {
  let detail = {};
  try {
    const answer = await call("POST", `${entry.resource}/${entry.action}`, {
      body: entry.body,
      headers: { "Idempotency-Key": entry.id },
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    localStorage.removeItem(PREFIX + entry.id);
    detail = { sent: entry, answer };
  } catch (error) {
    if (error.passing || error.status === 401) throw error;
    if (error.code === "nothing_to_undo") localStorage.removeItem(PREFIX + entry.id);
    else save({ ...entry, refused: error.message });
  }
  obstacle = null;
  announce(detail);
}

/** Entries belong to the workspace that they were made in, and wait for one of its keys. */
export function openOutbox(identity) {
  workspace = identity.workspace;
  mayWrite = identity.role !== "read";
  addEventListener("online", flush);
  addEventListener("storage", ({ key, oldValue, newValue }) => {
    if (!key?.startsWith(PREFIX)) return;
    const left = newValue ? null : JSON.parse(oldValue);
    const wasSent = left?.workspace === workspace && !left.refused;
    if (wasSent) obstacle = null;
    announce(wasSent ? { sent: left } : {});
    if (!sending) {
      clearTimeout(retryTimer);
      retryTimer = setTimeout(flush, RETRY_MS); // The other tab may close before it has sent all.
    }
  });
  flush();
}
