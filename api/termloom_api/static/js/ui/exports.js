// Exports as downloads.

import { call } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { count } from "../core/format.js";
import { button } from "./controls.js";
import { openDialog } from "./dialog.js";
import { icon } from "./icons.js";
import { notice, problemNotice } from "./notices.js";

const FORMATS = {
  jsonl: ["JSON Lines", "One record a line, with every field"],
  csv: ["CSV", "For spreadsheets"],
  parquet: ["Parquet", "For pandas, DuckDB and warehouses"],
  text: ["Plain text", "Without any other field"],
  conllu: ["CoNLL-U", "Tokens, lemmas, tags and parses"],
  spacy: ["spaCy patterns", "For an EntityRuler"],
  ttl: ["RDF Turtle", "For a knowledge graph"],
  solr: ["Solr synonyms", "A synonyms.txt, also for OpenSearch"],
  elasticsearch: ["Elasticsearch", "The same rules as JSON"],
  skos: ["SKOS", "For vocabulary tools"],
  mythes: ["MyThes", "For LibreOffice"],
  tei: ["TEI", "A dictionary, as FreeDict has them"],
};

export function saveFile(blob, filename) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A link could not carry the key, so the file is fetched and then handed to the browser. Gives the pairs left out. */
function download(path, query) {
  const read = async (response) => {
    const [, filename] = response.headers.get("Content-Disposition").split("filename*=UTF-8''");
    saveFile(await response.blob(), decodeURIComponent(filename));
    return Number(response.headers.get("X-Left-Out"));
  };
  return call("GET", path, { query, read });
}

/** `groups()` gives `[{ title, hint?, path, query?, formats }]` as they stand when the dialog opens. */
export function exportButton(groups) {
  const open = () => openDialog("Export", () => groups().map(group), { kind: ".wide" });
  return button(h("span.caption", "Export"), open, { symbol: "download" });
}

function group({ title, hint, path, query, formats }) {
  const outcome = h(".problem");

  async function save(format) {
    try {
      const leftOut = await download(path, { ...query, format });
      fill(
        outcome,
        leftOut > 0 &&
          notice("info", `The file leaves out ${count(leftOut, "pair")} that this format cannot hold safely.`),
      );
    } catch (error) {
      fill(outcome, problemNotice(error));
    }
  }

  const choice = (format) => {
    const [name, purpose] = FORMATS[format];
    const label = [h("span", h("strong", name), h("small", purpose)), icon("download")];
    return button(label, () => save(format), { kind: ".choice" });
  };
  const heading = h("", h("h3", title), hint && h("p.hint", hint));
  return h("section.stack.tight", { "aria-label": title }, heading, h(".choices", formats.map(choice)), outcome);
}
