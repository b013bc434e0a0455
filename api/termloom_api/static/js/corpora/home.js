// The list of corpora, and the way to a new one.

import { getAll, path } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, dotted, languageName } from "../core/format.js";
import { page, tile } from "../ui/page.js";
import { askToAdd } from "./adding.js";
import { DEMO_NAME, demoOffer } from "./demo.js";
import { dropzone } from "./dropzone.js";
import { stateBadge } from "./overview.js";

const RECIPES = [
  { title: "List the corpora", path: "/corpora", python: "print(list(client.corpora.list()))" },
  {
    title: "Create one",
    path: "/corpora",
    body: { name: "reports" },
    python: 'corpus = client.corpora.create("reports")',
  },
  {
    title: "Add files",
    path: "/corpora/reports/documents",
    upload: "reports.jsonl",
    job: true,
    python: 'corpus.upload(["reports.jsonl"]).wait()',
  },
  { title: "Build it", path: "/corpora/reports/builds", body: {}, job: true, python: "corpus.build().wait()" },
];

export async function homeView(view) {
  const corpora = await getAll("/corpora", {}, view.signal);
  const taken = corpora.map((corpus) => corpus.name);
  const first = corpora.length === 0;
  return page(
    view,
    {
      title: first ? "Find the vocabulary of your text" : "Corpora",
      lead:
        first &&
        "Termloom proposes entity sets, relations and a thesaurus, with the sentences behind them. You say yes or no.",
      recipes: () => RECIPES,
    },
    !first && h(".tiles", corpora.map(corpusTile)),
    dropzone({
      title: "Drop files or a folder to start a corpus",
      onFiles: (found) => askToAdd(found, { taken }),
    }),
    !taken.includes(DEMO_NAME) && demoOffer(),
  );
}

function corpusTile(corpus) {
  const about = dotted(languageName(corpus.language), count(corpus.documents, "document"));
  return tile(path`/corpora/${corpus.name}`, corpus.name, h("span.muted", about), stateBadge(corpus));
}
