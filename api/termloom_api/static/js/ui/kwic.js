// Matches in their sentences, one a line, aligned on the match.

import { h } from "../core/dom.js";
import { sourceLink, text } from "./text.js";

const CONTEXT = 120;

export function kwicList() {
  const body = h("ol.kwic");
  return { body, element: body };
}

/** `found` has a sentence, and its own offsets in the document. */
export function kwicLine(corpus, found) {
  const points = [...found.sentence];
  const [start, end] = [found.start - found.sentence_start, found.end - found.sentence_start];
  const cut = (from, to) => points.slice(Math.max(0, from), to).join("");
  const line = text(
    "p.line",
    h("span.before", h("span", cut(start - CONTEXT, start))),
    h("mark", cut(start, end)),
    h("span.after", cut(end, end + CONTEXT)),
  );
  return h("li", line, sourceLink(corpus, found.document, [found]));
}
