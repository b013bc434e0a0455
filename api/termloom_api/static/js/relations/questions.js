// Judging a relation: whole patterns, or single mentions.

import { get } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { count, dotted, number, percent } from "../core/format.js";
import { deck } from "../judging/deck.js";
import { meter } from "../ui/lists.js";
import { empty } from "../ui/notices.js";
import { panel } from "../ui/page.js";
import { printEach, py } from "../ui/recipes.js";
import { relationPage } from "./frame.js";
import { RelationJudge } from "./judge.js";
import { assertionBadge, mentionQuote, pairLabel, pairPhrase, patternPhrase } from "./wording.js";

const FETCHED = 30;
const MOST_QUESTIONS = 100;
const PREVIEWED = 8;

export function patternQuestionsView(view) {
  return questionsView(view, {
    route: "patterns",
    python: printEach("relation.patterns()"),
    question: ["Does this wording express the relation ", h("bdi", view.name), "?"],
    labelOf: (pattern) => pattern.phrase,
    card: (pattern) => [
      h(
        ".headline",
        h("h2", patternPhrase(pattern.phrase)),
        h("p.muted", dotted(count(pattern.mentions, "mention"), count(pattern.pairs, "pair"))),
      ),
      h(
        ".quotes",
        pattern.examples.map((mention) => mentionQuote(view.corpus, mention)),
      ),
    ],
    row: (pattern) => [
      h("strong.long", patternPhrase(pattern.phrase)),
      h("span.number", { title: "Mentions" }, number(pattern.mentions)),
      meter(pattern.confidence),
    ],
    next: ["/mentions", "Judge single mentions"],
  });
}

export function mentionQuestionsView(view) {
  return questionsView(view, {
    route: "questions",
    python: printEach("relation.questions()"),
    question: ["Does this sentence link the two by the relation ", h("bdi", view.name), "?"],
    labelOf: pairLabel,
    card: (mention) => [
      h(".headline", h("h2.smaller", pairPhrase(mention.head.text, mention.tail.text))),
      h(".quotes.large", mentionQuote(view.corpus, mention, Infinity)),
      h(
        "p.row.muted",
        patternPhrase(mention.pattern),
        `· ${percent(mention.confidence)} confidence`,
        assertionBadge(mention),
      ),
    ],
    row: (mention) => [h("strong.long", pairPhrase(mention.head.text, mention.tail.text)), meter(mention.confidence)],
    next: ["/pairs", "See the pairs"],
  });
}

async function questionsView(view, { route, python, next: [suffix, invitation], ...looks }) {
  const { signal } = view;
  const judge = await RelationJudge.of(view, route);
  const path = `${judge.resource}/${route}`;
  let best;

  async function load() {
    await judge.settled();
    const passed = [...judge.known.values()].filter((verdict) => verdict === "undecided").length;
    const { items } = await get(path, { limit: Math.min(FETCHED + passed, MOST_QUESTIONS) }, signal);
    [best] = items;
    return items;
  }

  const onward = h("a.button.primary", { href: judge.resource + suffix }, invitation);
  const finished = empty(
    "accept",
    "Nothing left to ask here",
    "Judging elsewhere, or more documents, may bring new questions.",
    onward,
  );
  const questions = deck({ judge, signal, load, idOf: (item) => item.id, finished, ...looks });
  const recipes = () => {
    const accept = best ? [best.id] : [];
    return [
      { title: "Ask what is most worth judging", path, python },
      {
        title: "Judge by id",
        path: `${judge.resource}/judgements`,
        body: { accept, reject: [] },
        job: true,
        python: py`relation.judge(accept=${accept}, reject=[])`,
      },
    ];
  };
  const found = h(
    "aside.stack",
    preview(judge, signal, "Found so far", "pairs", {}, (pair) => [
      pairPhrase(pair.head, pair.tail),
      h("span.number", number(pair.mentions)),
    ]),
    preview(judge, signal, "By these patterns", "patterns", { status: "found" }, (one) => [
      patternPhrase(one.phrase),
      h("span.number", number(one.mentions)),
    ]),
  );
  return relationPage(view, judge, { recipes }, h(".columns.brief", questions, found));
}

/** The head of a list, which follows the learning. */
function preview(judge, signal, title, route, query, row) {
  const list = h("ul.preview");
  const total = route === "pairs" ? h("a.quiet", { href: `${judge.resource}/pairs` }) : h("span.muted");
  async function update() {
    const page = await get(`${judge.resource}/${route}`, { ...query, limit: PREVIEWED }, signal);
    fill(
      list,
      page.items.map((item) => h("li", row(item))),
      !page.total && h("li.muted", "None yet."),
    );
    total.textContent = count(page.total, route.slice(0, -1));
  }
  judge.addEventListener("learned", () => judge.unsaved.length || update());
  update();
  return panel([title, total], list);
}
