// Matches in their sentences, one a line, aligned on the match.

import { h } from "../core/dom.js";
import { sourceLink, text, textAfter, textBefore } from "./text.js";

const CONTEXT = 80;

export function kwicList() {
  const body = h("ol.kwic");
  return { body, element: body };
}

/** `found` has a sentence, and its own offsets in the document. */
export function kwicLine(corpus, found) {
  const points = [...found.sentence];
  const [start, end] = [found.start - found.sentence_start, found.end - found.sentence_start];
  const line = text(
    "p.line",
    h("span.before", h("span", textBefore(points, start, CONTEXT))),
    h("mark", points.slice(start, end).join("")),
    h("span.after", textAfter(points, end, CONTEXT)),
  );
  return h("li", line, sourceLink(corpus, found.document, [found]));
}
