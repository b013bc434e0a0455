// Messages: in a view, or in passing.

import { h } from "../core/dom.js";
import { icon } from "./icons.js";

const TOAST_MS = 9000;
const toasts = h(".toasts");
const spoken = h(".unseen", { role: "status" });
export const messageAreas = [toasts, spoken];

/** `tone` is "info", "warning" or "error". */
export function notice(tone, text, ...actions) {
  const symbol = icon(tone === "info" ? "info" : "warning");
  return h(`.notice.${tone}`, { role: tone === "error" ? "alert" : null }, symbol, h("p", text), actions);
}

export const problemNotice = (error, ...actions) => notice("error", error.message, ...actions);

export function toast(error) {
  const close = () => shown.remove();
  const shown = problemNotice(
    error,
    h("button.button.plain", { "aria-label": "Dismiss", onclick: close }, icon("reject")),
  );
  toasts.replaceChildren(shown);
  setTimeout(close, TOAST_MS);
}

/** For screen readers. */
export function say(text) {
  spoken.textContent = text;
}

export function empty(symbol, title, text, ...actions) {
  return h(".empty", icon(symbol), h("h2", title), h("p", text), actions.length > 0 && h(".row", actions));
}
