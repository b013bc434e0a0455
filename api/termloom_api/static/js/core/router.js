// Gives each view an address of its own.

import { withQuery } from "./api.js";

let show;
let visit;
let drawing;

/** `onVisit({ segments, query, signal })` draws a view. The signal aborts when the user moves on. */
export function startRouter(onVisit) {
  show = onVisit;
  addEventListener("popstate", refresh);
  addEventListener("click", followLink);
  refresh();
}

export function refresh() {
  visit?.abort();
  visit = new AbortController();
  const segments = location.pathname.split("/").filter(Boolean).map(decodeURIComponent);
  const query = Object.fromEntries(new URLSearchParams(location.search));
  drawing = show({ segments, query, signal: visit.signal });
  return drawing;
}

/** Resolves once the view of the current address is shown. */
export async function drawn() {
  for (let awaited; awaited !== drawing; ) await (awaited = drawing);
}

export function go(address, query) {
  const target = withQuery(address, query);
  if (target !== location.pathname + location.search) history.pushState(null, "", target);
  return refresh();
}

/** Keeps a view's settings in its address, without drawing it again. */
export function remember(query) {
  history.replaceState(null, "", withQuery(location.pathname, query));
}

function followLink(event) {
  const link = event.target.closest("a[href^='/']:not([target])");
  if (!link || event.defaultPrevented || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(link.getAttribute("href"));
}
