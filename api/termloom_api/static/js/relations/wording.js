// Patterns and mentions, with their two arguments marked.

import { h } from "../core/dom.js";
import { icon } from "../ui/icons.js";
import { quote, term, text } from "../ui/text.js";

const SLOTS = { X: "head", Y: "tail" };

export const argumentSpans = (mention) => ["head", "tail"].map((kind) => ({ ...mention[kind], kind }));
export const mentionQuote = (corpus, mention) => quote(corpus, mention, argumentSpans(mention));
export const pairLabel = (mention) => `${mention.head.text} → ${mention.tail.text}`;

/** "X sold Y". The slots have a direction of their own, so that the words between them set the phrase's. */
export function patternPhrase(phrase) {
  const piece = (part) => (Object.hasOwn(SLOTS, part) ? h("mark.slot", { "data-kind": SLOTS[part], dir: "ltr" }, part) : part);
  return text("bdi", phrase.split(/\b([XY])\b/).map(piece));
}

export function pairPhrase(head, tail) {
  const argument = (value, kind) => h("mark", { "data-kind": kind }, term(value));
  return h("span.arguments", argument(head, "head"), icon("arrow"), argument(tail, "tail"));
}

export function assertionBadge({ assertion }) {
  return assertion !== "affirmed" && h("span.badge.undecided", assertion);
}
