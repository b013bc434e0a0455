// Shows corpus text: always as text, in its own direction and language.

import { withQuery } from "../core/api.js";
import { h } from "../core/dom.js";

const CONTEXT = 110;
const LONGEST_WORD = 15;
let language = null;

/** The browser needs it to choose between Chinese and Japanese glyphs, and a screen reader for its voice. */
export function setTextLanguage(code) {
  language = code;
}

export const text = (selector, ...children) => h(selector, { dir: "auto", lang: language }, children);
export const term = (value) => text("bdi", value);
export const termList = (values) => values.map((value, index) => [index > 0 && ", ", term(value)]);

/**
 * `value` with its `spans`, `{ start, end, kind }`, marked, and up to `context` characters around them.
 * The API counts code points, where JavaScript's strings count UTF-16 units.
 */
export function marked(value, spans, { offset = 0, context = Infinity } = {}) {
  const points = [...value];
  const cut = (from, to) => points.slice(from, to).join("");
  const ordered = spans.toSorted((a, b) => a.start - b.start);
  const pieces = [];
  let at = 0;
  for (const span of ordered) {
    const start = Math.max(at, span.start - offset);
    const end = Math.max(start, span.end - offset);
    const before = pieces.length ? cut(at, start) : textBefore(points, start, context);
    pieces.push(before, h("mark", { "data-kind": span.kind }, cut(start, end)));
    at = end;
  }
  return [pieces, textAfter(points, at, context)];
}

export function textBefore(points, end, context) {
  const start = Math.max(0, wordEdge(points, end - context, -1));
  return (start ? "…" : "") + points.slice(start, end).join("");
}

export function textAfter(points, start, context) {
  const end = wordEdge(points, start + context, 1);
  return points.slice(start, end).join("") + (end < points.length ? "\u00a0…" : "");
}

/** The nearest space or end of the text in that direction, unless the script has no spaces. */
function wordEdge(points, from, step) {
  for (let moved = 0; moved < LONGEST_WORD; moved++) {
    const place = from + moved * step;
    if ((points[place] ?? " ") === " ") return place;
  }
  return from;
}

/** A sentence of the API's, with its spans marked and a link to its place in the document. */
export function quote(corpus, found, spans = [found], context = CONTEXT) {
  const sentence = h("span.sentence", marked(found.sentence, spans, { offset: found.sentence_start, context }));
  return text("p.quote", sentence, " ", sourceLink(corpus, found.document, spans));
}

export function sourceLink(corpus, id, spans) {
  const start = Math.min(...spans.map((span) => span.start));
  const end = Math.max(...spans.map((span) => span.end));
  const href = withQuery(`${corpus.path}/documents`, { id, start, end });
  return h("a.source", { href, title: id }, term(id));
}

export function concordanceLink(corpus, value) {
  return h("a.term", { href: withQuery(`${corpus.path}/concordance`, { term: value }) }, term(value));
}

export function metaList(meta) {
  const shown = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  return h(
    "dl.meta",
    Object.entries(meta).map(([name, value]) => h("", text("dt", name), text("dd", shown(value)))),
  );
}
