// A corpus's documents: their list, and one at the place that a link points to.

import { get, path, withQuery } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, number } from "../core/format.js";
import { exportButton } from "../ui/exports.js";
import { paged, table } from "../ui/lists.js";
import { empty } from "../ui/notices.js";
import { deleteButton, page } from "../ui/page.js";
import { printEach, py } from "../ui/recipes.js";
import { marked, metaList, term, text } from "../ui/text.js";

export const documentsView = (view) => ("id" in view.query ? oneDocument(view) : allDocuments(view));

async function allDocuments(view) {
  const { corpus, signal } = view;
  const source = { path: `${corpus.path}/documents`, query: { limit: 50 }, signal };
  const first = await get(source.path, source.query, signal);
  const row = ({ id, beginning, characters }) =>
    h(
      "tr",
      h("td.name", h("a.term", { href: withQuery(source.path, { id }) }, term(id))),
      h("td.wide", text("p.excerpt", beginning)),
      h("td.number.optional", number(characters)),
    );
  const addSome = h("a.button.primary", { href: corpus.path }, "Add documents");
  return page(
    view,
    {
      title: "Documents",
      lead: count(corpus.documents, "document"),
      actions: exportButton(() => [{ title: "Documents", path: `${corpus.path}/export`, formats: ["jsonl"] }]),
      recipes: () => [{ title: "List the documents", path: source.path, python: printEach("corpus.documents.list()") }],
    },
    first.items.length
      ? paged(table(["Document", "Beginning", ["Characters", ".number.optional"]]), first, row, source)
      : empty("documents", "No documents yet", "Drop some files on the overview.", addSome),
  );
}

async function oneDocument(view) {
  const { corpus, query, signal } = view;
  const address = corpus.path + path`/documents/${query.id}`;
  const found = await get(address, {}, signal);
  const spans = "end" in query ? [{ start: Number(query.start), end: Number(query.end) }] : [];
  const body = text("article.panel.document", marked(found.text, spans));
  body.querySelector("mark")?.setAttribute("data-reveal", "");
  const recipe = {
    title: "Read a document",
    path: address,
    python: py`print(corpus.documents.get(${found.id})["text"])`,
  };
  const loses = "Its sentences also leave every model and result.";
  const actions = deleteButton({ what: "document", name: found.id, loses, path: address, then: corpus.path });
  return page(view, { title: found.id, actions, recipes: () => [recipe] }, metaList(found.meta), body);
}
