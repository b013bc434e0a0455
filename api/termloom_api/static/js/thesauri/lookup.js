// One thesaurus: its commonest entries, or the word that the address names.

import { get, path, withQuery } from "../core/api.js";
import { h } from "../core/dom.js";
import { number } from "../core/format.js";
import { go } from "../core/router.js";
import { termInput } from "../ui/completion.js";
import { exportButton } from "../ui/exports.js";
import { paged, table } from "../ui/lists.js";
import { empty, notice } from "../ui/notices.js";
import { deleteButton, page } from "../ui/page.js";
import { exportRecipe, py } from "../ui/recipes.js";
import { term, termList, text } from "../ui/text.js";
import { entriesWithUsage, partOfSpeech } from "./entries.js";
import { ThesaurusJudge } from "./judge.js";
import { thesaurusSummary } from "./list.js";

const FORMATS = ["solr", "elasticsearch", "skos", "mythes", "tei", "csv", "jsonl", "parquet"];

export async function lookupView(view) {
  const { corpus, name, signal } = view;
  const address = corpus.path + path`/thesauri/${name}`;
  const word = view.query.word?.trim();
  const judge = new ThesaurusJudge(address, signal, word);
  const source = word
    ? { path: `${address}/lookup`, query: { word, limit: 40 } }
    : { path: `${address}/entries`, query: { limit: 50 }, signal };
  const [thesaurus, found] = await Promise.all([get(address, {}, signal), get(source.path, source.query, signal)]);
  const known = word && found.entries.length + found.rejected.length > 0;
  const search = termInput(corpus, {
    label: "Look up a word",
    placeholder: "Look up a word",
    symbol: "search",
    route: `${address}/entries`,
    value: word,
    keep: true,
    "data-focus": !known,
    onfocus: ({ target }) => target.select(),
    onPick: (picked) => go(address, { word: picked }),
  });
  return page(
    view,
    {
      title: name,
      lead: thesaurusSummary(thesaurus),
      actions: [
        exportButton(() => [
          { title: "The thesaurus, with your judgements", path: `${address}/export`, formats: FORMATS },
        ]),
        deleteButton({
          what: "thesaurus",
          name,
          loses: "Its judgements go with it.",
          path: address,
          then: `${corpus.path}/thesauri`,
        }),
      ],
      recipes: () => recipes(address, name, (found.entries ?? found.items)[0]),
    },
    thesaurus.error && notice("error", `The last build could not update this thesaurus. ${thesaurus.error.detail}`),
    h(".row", h(".search", { role: "search" }, search.element), word && h("a.quiet", { href: address }, "All entries")),
    known
      ? entriesWithUsage(view, judge, found)
      : word
        ? unknownWord(address, found)
        : entryTable(address, found, source),
  );
}

const wordLink = (address, word, kind) => h(`a${kind}`, { href: withQuery(address, { word }) }, term(word));

function unknownWord(address, { word, nearest }) {
  const advice = nearest.length
    ? "Did you mean one of these?"
    : "The text does not use it, or too rarely to learn from.";
  return empty(
    "thesauri",
    ["No entry for ", text("q", word)],
    advice,
    ...nearest.map((other) => wordLink(address, other, ".button")),
  );
}

function entryTable(address, first, source) {
  if (!first.items.length)
    return empty(
      "thesauri",
      "No entries",
      "The text is too short. Add more, or make a thesaurus with a lower least count.",
    );
  const row = (entry) =>
    h(
      "tr",
      h("td.name", wordLink(address, entry.headword, ".term"), " ", h("em.muted", partOfSpeech(entry))),
      h("td.wide.muted", h("p.excerpt", termList(entry.related.slice(0, 8).map((one) => one.term)))),
      h("td.number.optional", number(entry.count)),
    );
  return paged(table(["Word", "Neighbours", ["Count", ".number.optional"]]), first, row, source);
}

function recipes(address, name, entry) {
  const [headword, term] = [entry?.headword ?? "car", entry?.related[0]?.term ?? "automobile"];
  return [
    { title: "Read the thesaurus", path: address, python: py`thesaurus = corpus.thesauri.get(${name})` },
    {
      title: "Look up a word",
      path: `${address}/lookup`,
      query: { word: headword },
      python: py`print(thesaurus.lookup(${headword}))`,
    },
    {
      title: "Judge a pair",
      path: `${address}/judgements`,
      body: { accept: [{ headword, term }] },
      python: py`thesaurus.judge(accept=[(${headword}, ${term})])`,
    },
    exportRecipe(`${address}/export`, "thesaurus.export", { format: "solr" }, "synonyms.txt"),
  ];
}
