// What the views of one relation share.

import { h } from "../core/dom.js";
import { count, dotted, number } from "../core/format.js";
import { exportButton } from "../ui/exports.js";
import { notice } from "../ui/notices.js";
import { deleteButton, page } from "../ui/page.js";
import { exportRecipe, py } from "../ui/recipes.js";
import { termList } from "../ui/text.js";
import { pairText } from "./wording.js";

const TABS = { "": "Patterns", "/mentions": "Mentions", "/pairs": "Pairs", "/judgements": "Judgements" };
const FORMATS = ["csv", "jsonl", "parquet", "ttl"];

export function relationSummary({ pairs, mentions, symmetric, judgements: { accepted, rejected } }) {
  return dotted(
    count(pairs ?? 0, "pair"),
    count(mentions ?? 0, "mention"),
    symmetric && "symmetric",
    accepted + rejected && `${number(accepted + rejected)} judged`,
  );
}

function origin({ seed_verbs: verbs, seed_pairs: pairs }) {
  const seeds = [...verbs, ...pairs.map(pairText)];
  return (
    seeds.length > 0 && [
      " · started from ",
      termList(seeds.slice(0, 2)),
      seeds.length > 2 && ` and ${seeds.length - 2} more`,
    ]
  );
}

/** In the Python of `recipes()`, the relation is `relation`. `filters()` also narrow its exports. */
export function relationPage(view, judge, { recipes, filters = () => ({}) }, ...content) {
  const { corpus, name } = view;
  const path = judge.resource;
  const summary = h("span", relationSummary(judge.fields));
  judge.addEventListener("learned", () => (summary.textContent = relationSummary(judge.fields)));
  const exports = () => {
    const hint = `With a confidence of at least ${(filters().min_confidence ?? judge.fields.cutoff).toFixed(2)}.`;
    const group = (title, rows) => ({
      title,
      hint,
      path: `${path}/export`,
      query: { ...filters(), rows },
      formats: FORMATS,
    });
    return [group("Pairs", "pairs"), group("Mentions", "mentions")];
  };
  return page(
    view,
    {
      title: name,
      lead: [summary, origin(judge.fields)],
      tabs: Object.entries(TABS).map(([suffix, label]) => [path + suffix, label]),
      actions: [
        exportButton(exports),
        deleteButton({
          what: "relation",
          name,
          loses: "Its judgements go with it.",
          path,
          then: `${corpus.path}/relations`,
        }),
      ],
      recipes: () => [
        { title: "Read the relation", path, python: py`relation = corpus.relations.get(${name})` },
        ...recipes(),
        exportRecipe(
          `${path}/export`,
          "relation.export",
          { format: "csv", rows: "pairs", ...filters() },
          `${name}.csv`,
        ),
      ],
    },
    judge.fields.error &&
      notice("error", `The last build could not update this relation. ${judge.fields.error.detail}`),
    judge.fields.notes.map((note) => notice("info", note)),
    content,
  );
}
