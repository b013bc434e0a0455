// What the views of one set share.

import { h } from "../core/dom.js";
import { count, dotted, number } from "../core/format.js";
import { exportButton } from "../ui/exports.js";
import { notice } from "../ui/notices.js";
import { deleteButton, page } from "../ui/page.js";
import { exportRecipe, py } from "../ui/recipes.js";

const TABS = { "": "Proposals", "/members": "Members", "/map": "Map", "/mentions": "Mentions", "/history": "History" };

/** In the Python of `recipes()`, the set is `entity_set`. */
export function setPage(view, judge, recipes, ...content) {
  const { corpus, name } = view;
  const path = judge.resource;
  const lead = h("span");
  const summarize = () => {
    const [members, rejected, undecided] = ["accept", "reject", "undecided"].map(
      (verdict) => judge.terms(verdict).length,
    );
    lead.textContent = dotted(
      count(members, "member"),
      rejected && `${number(rejected)} rejected`,
      undecided && `${number(undecided)} undecided`,
    );
  };
  judge.addEventListener("change", summarize);
  summarize();
  const exports = [
    {
      title: "Members",
      path: `${path}/export`,
      formats: ["csv", "jsonl", "parquet", "text", "spacy", "skos", "solr", "elasticsearch"],
    },
    {
      title: "Mentions",
      hint: "Every occurrence, with its document and offsets.",
      path: `${path}/mentions/export`,
      formats: ["csv", "jsonl", "parquet"],
    },
  ];
  return page(
    view,
    {
      title: name,
      lead,
      tabs: Object.entries(TABS).map(([suffix, label]) => [path + suffix, label]),
      actions: [
        exportButton(() => exports),
        deleteButton({
          what: "set",
          name,
          loses: "Its judgements and history go with it.",
          path,
          then: `${corpus.path}/sets`,
        }),
      ],
      recipes: () => [
        { title: "Read the set", path, python: py`entity_set = corpus.sets.get(${name})` },
        ...recipes(),
        exportRecipe(`${path}/export`, "entity_set.export", { format: "csv" }, `${name}.csv`),
      ],
    },
    corpus.model?.preliminary &&
      notice("info", "The corpus has only a preliminary model so far. Proposals improve once its build has ended."),
    content,
  );
}
