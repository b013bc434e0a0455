// A few sentences that use whichever term is selected.

import { get } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { count } from "../core/format.js";
import { concordanceLink, quote } from "./text.js";

const CONTEXT = 60;

export function usageBox(corpus, signal) {
  const [heading, examples] = [h(".headline"), h(".quotes")];
  let latest;

  async function show(term) {
    if (term === latest) return;
    latest = term;
    const total = h("p.muted", "…");
    fill(heading, h("h2.smaller", concordanceLink(corpus, term)), total);
    fill(examples);
    const found = await get(`${corpus.path}/concordance`, { term, limit: 3 }, signal).catch(() => null);
    if (term !== latest) return;
    total.textContent = found ? count(found.total, "occurrence") : "Its sentences cannot be fetched just now.";
    fill(
      examples,
      found?.items.map((line) => quote(corpus, line, [line], CONTEXT)),
    );
  }

  return { heading, examples, show };
}
