// A word's entries: its senses and typed neighbours, to accept, reject and add to.

import { h } from "../core/dom.js";
import { count } from "../core/format.js";
import { undoControl } from "../judging/buttons.js";
import { termInput } from "../ui/completion.js";
import { button, select } from "../ui/controls.js";
import { toast } from "../ui/notices.js";
import { panel } from "../ui/page.js";
import { concordanceLink, termList } from "../ui/text.js";
import { usageBox } from "../ui/usage.js";
import { pairId } from "./judge.js";
import { Neighbours } from "./neighbours.js";

const TYPES = {
  synonym: "Synonyms",
  antonym: "Opposites",
  broader: "Broader",
  narrower: "Narrower",
  part: "Parts",
  whole: "Part of",
  related: "Related",
};
const PARTS_OF_SPEECH = { NOUN: "noun", PROPN: "name", VERB: "verb", ADJ: "adjective", ADV: "adverb" };

export const partOfSpeech = (entry) => PARTS_OF_SPEECH[entry.pos];

export function entriesWithUsage({ corpus, signal }, judge, { word, entries, rejected }) {
  const headword = entries[0]?.headword ?? word;
  const usage = usageBox(corpus, signal);
  const list = h(".stack");
  const neighbours = new Neighbours(judge, list, usage.show, signal);
  list.append(
    ...entries.map((entry) => entryPanel(corpus, neighbours, entry)),
    additionPanel(corpus, judge, neighbours, headword),
  );
  if (rejected.length) {
    list.append(
      panel(
        "Rejected",
        h(
          "ul.neighbours",
          rejected.map((term) => neighbours.row(headword, { term }, "reject")),
        ),
      ),
    );
  }
  const firstRow = list.querySelector(".neighbour");
  if (firstRow) neighbours.select(firstRow);
  else usage.show(headword);
  const [y, n, j, k] = [..."ynjk"].map((key) => h("kbd", key));
  const hint = h("p.hint", y, " and ", n, " judge the marked word; ", j, " and ", k, " move.");
  return h(
    ".columns",
    list,
    h("aside.panel.stack.inspector", usage.heading, usage.examples, hint, undoControl(judge, signal)),
  );
}

function entryPanel(corpus, neighbours, entry) {
  const forms = entry.forms.length > 0 && [" · also ", termList(entry.forms.slice(0, 5))];
  const row = (neighbour) => neighbours.row(entry.headword, neighbour, neighbour.accepted ? "accept" : null);
  const group = ([title, related]) =>
    h("section.sense", { "aria-label": title }, h("h3", title), h("ul.neighbours", related.map(row)));
  return h(
    "article.panel.entry",
    h(
      ".headline",
      h("h2", concordanceLink(corpus, entry.headword)),
      h("em", partOfSpeech(entry)),
      h("p.muted", count(entry.count, "occurrence"), forms),
    ),
    groups(entry.related).map(group),
    !entry.related.length && h("p.muted", "No word is close enough to suggest."),
  );
}

/** `[title, neighbours]`: each sense of the synonyms, then the other types. */
function groups(related) {
  return Object.entries(TYPES).flatMap(([type, title]) => {
    const senses = [
      ...Map.groupBy(
        related.filter((one) => one.type === type),
        (one) => one.sense,
      ).values(),
    ];
    return senses.map((members, index) => [senses.length > 1 ? `${title}, sense ${index + 1}` : title, members]);
  });
}

function additionPanel(corpus, judge, neighbours, headword) {
  const added = h("ul.neighbours");
  const type = select(
    Object.keys(TYPES).map((name) => [name, `as ${name}`]),
    "synonym",
    { "aria-label": "Type" },
  );
  const entry = termInput(corpus, {
    label: "Word to add",
    placeholder: "A word that is missing",
    symbol: "plus",
    onPick: add,
  });

  function add(term) {
    if (!term) return entry.field.focus();
    if (term.toLowerCase() === headword.toLowerCase()) return toast(new Error("That is the word itself. Add another."));
    const former = neighbours.judgingOf({ headword, term });
    const item = { headword, term, type: type.value, added: true, former: former?.item };
    judge.judge(pairId(item), "accept", { label: term, item, previous: former?.previous });
    neighbours.remove(item); // Adding a suggested word gives it another type.
    neighbours.select(added.appendChild(neighbours.row(headword, { ...item, kind: item.type }, null)));
    entry.field.value = "";
  }

  return panel(
    "Add a word",
    h(
      ".stack.tight",
      h(
        ".toolbar",
        entry.element,
        type,
        button("Add", () => add(entry.field.value.trim())),
      ),
      added,
    ),
  );
}
