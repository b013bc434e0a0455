// Patterns and mentions, with their two arguments marked.

import { h } from "../core/dom.js";
import { icon } from "../ui/icons.js";
import { quote, term, text } from "../ui/text.js";

const SLOTS = { X: "head", Y: "tail" };

const argumentSpans = (mention) => ["head", "tail"].map((kind) => ({ ...mention[kind], kind }));
export const mentionQuote = (corpus, mention, context) => quote(corpus, mention, argumentSpans(mention), context);

/** The invisible marks keep the arrow pointing from head to tail when those run from right to left. */
export const pairText = ([head, tail]) => `\u200e\u2068${head}\u2069 → \u2068${tail}\u2069`;
export const pairLabel = (mention) => pairText([mention.head.text, mention.tail.text]);

/** It has a direction of its own, so that the words around it set their phrase's. */
export const slot = (letter) => h("span.slot", { "data-kind": SLOTS[letter], dir: "ltr" }, letter);

/** As in "X sold Y". */
export function patternPhrase(phrase) {
  const piece = (part) => (Object.hasOwn(SLOTS, part) ? slot(part) : part);
  return text("bdi", phrase.split(/\b([XY])\b/).map(piece));
}

export function pairPhrase(head, tail) {
  const argument = (value, kind) => h("span", { "data-kind": kind }, term(value));
  return h("span.arguments", argument(head, "head"), icon("arrow"), argument(tail, "tail"));
}

export function assertionBadge({ assertion }) {
  return assertion !== "affirmed" && h("span.badge.undecided", assertion);
}
