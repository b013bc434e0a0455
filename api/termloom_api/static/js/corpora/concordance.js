// Every occurrence of a word or phrase.

import { get, withQuery } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, dotted, number } from "../core/format.js";
import { go } from "../core/router.js";
import { termInput } from "../ui/completion.js";
import { kwicLine, kwicList } from "../ui/kwic.js";
import { paged } from "../ui/lists.js";
import { empty } from "../ui/notices.js";
import { page } from "../ui/page.js";
import { printEach, py } from "../ui/recipes.js";

export async function concordanceView(view) {
  const { corpus, signal } = view;
  const term = view.query.term?.trim();
  const source = { path: `${corpus.path}/concordance`, query: { term, limit: 50 }, signal };
  const first = term && (await get(source.path, source.query, signal));
  const search = termInput(corpus, {
    label: "Word or phrase",
    placeholder: "A word or phrase",
    symbol: "search",
    value: term,
    keep: true,
    "data-focus": true,
    onPick: (picked) => go(location.pathname, { term: picked }),
  });
  search.field.setSelectionRange(0, search.field.value.length);
  const example = term || "word";
  return page(
    view,
    {
      title: "Concordance",
      recipes: () => [
        {
          title: "Find a term",
          path: source.path,
          query: { term: example },
          python: printEach(py`corpus.concordance(${example})`),
        },
      ],
    },
    h(".search", { role: "search" }, search.element),
    first
      ? results(corpus, first, source)
      : empty("search", "See how a word is used", "Every case and inflection of it is found, in its sentence."),
  );
}

function results(corpus, first, source) {
  if (!first.total)
    return empty("search", "No match", "Check the spelling, or type the first letters and choose a completion.");
  const rate = (first.total / corpus.model.summary.tokens) * 1e6;
  const seed = withQuery(`${corpus.path}/sets`, { seed: source.query.term });
  return [
    h(
      ".row.apart",
      h(
        "p.muted",
        dotted(count(first.total, "match", "matches"), `${number(Number(rate.toPrecision(3)))} per million tokens`),
      ),
      h("a.quiet", { href: seed }, "Start a set"),
    ),
    paged(kwicList(), first, (found) => kwicLine(corpus, found), source),
  ];
}
