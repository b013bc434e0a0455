// The phrases that set a corpus apart.

import { getAll, withQuery } from "../core/api.js";
import { h } from "../core/dom.js";
import { number } from "../core/format.js";
import { go } from "../core/router.js";
import { select } from "../ui/controls.js";
import { exportButton } from "../ui/exports.js";
import { meter, table } from "../ui/lists.js";
import { empty } from "../ui/notices.js";
import { page, panel } from "../ui/page.js";
import { jobResult } from "../ui/progress.js";
import { exportRecipe, keywords, py } from "../ui/recipes.js";
import { concordanceLink, termList } from "../ui/text.js";

const SHOWN = 200;
const PREVIEWED = 24;

export async function phrasesView(view) {
  const { corpus, query, signal } = view;
  const others = (await getAll("/corpora", {}, signal)).filter((other) => other.model && other.name !== corpus.name);
  const path = `${corpus.path}/key-phrases`;
  const body = { limit: SHOWN, background: query.background };
  const backgrounds = [["", "general language"], ...others.map(({ name }) => [name, name])];
  const onchange = ({ target }) => go(location.pathname, { background: target.value });
  const terms = {
    title: "All terms",
    hint: "With their forms and counts, the commonest first.",
    path: `${corpus.path}/terms/export`,
  };
  return page(
    view,
    {
      title: "Key phrases",
      lead: "What this text talks about more than other text does.",
      actions: exportButton(() => [{ ...terms, formats: ["csv", "jsonl", "parquet"] }]),
      recipes: () => [
        {
          title: "Rank key phrases",
          path,
          body,
          job: true,
          python: py`print(corpus.terms.key_phrases(${keywords(body)}).wait()["phrases"])`,
        },
        exportRecipe(terms.path, "corpus.terms.export", { format: "csv" }, "terms.csv"),
      ],
    },
    others.length > 0 &&
      h(
        "label.row",
        "Compared with",
        select(backgrounds, query.background, { onchange, "data-focus": "background" in query }),
      ),
    jobResult(path, body, signal, ({ phrases }) => phraseTable(corpus, phrases)),
  );
}

function phraseTable(corpus, phrases) {
  if (!phrases.length)
    return empty("phrases", "No phrase stands out", "Add more text, or compare with another corpus.");
  const row = (phrase, index) =>
    h(
      "tr",
      h("td.rank", index + 1),
      h("td", concordanceLink(corpus, phrase.term)),
      h("td.muted.optional", termList(phrase.forms.slice(0, 3))),
      h("td.number", number(phrase.count)),
      h("td.optional", meter(phrase.score, phrase.score.toFixed(2))),
      h("td.actions", h("a.quiet", { href: withQuery(`${corpus.path}/sets`, { seed: phrase.term }) }, "Start a set")),
    );
  const columns = [
    ["#", ".rank"],
    "Phrase",
    ["Other forms", ".optional"],
    ["Count", ".number"],
    ["Score", ".optional"],
    "",
  ];
  return table(columns, phrases.map(row)).element;
}

export function phraseCloud({ corpus, signal }) {
  const chips = ({ phrases }) =>
    h(
      "ul.chips",
      phrases.map((phrase) => h("li.chip", concordanceLink(corpus, phrase.term))),
    );
  const all = h("a.quiet", { href: `${corpus.path}/phrases` }, "See all");
  return panel(["Key phrases", all], jobResult(`${corpus.path}/key-phrases`, { limit: PREVIEWED }, signal, chips));
}
