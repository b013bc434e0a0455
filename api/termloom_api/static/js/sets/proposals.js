// Judging a set's proposals.

import { fill, h } from "../core/dom.js";
import { count, number } from "../core/format.js";
import { run } from "../core/jobs.js";
import { deck } from "../judging/deck.js";
import { button } from "../ui/controls.js";
import { meter } from "../ui/lists.js";
import { empty, notice } from "../ui/notices.js";
import { py } from "../ui/recipes.js";
import { concordanceLink, quote, term, termList, text } from "../ui/text.js";
import { acceptancePanel } from "./acceptance.js";
import { setPage } from "./frame.js";
import { SetJudge } from "./judge.js";
import { newestMembersPanel } from "./members.js";

// More than are listed, so that judging can go on for a while without a connection.
const FETCHED = 30;
const SHOWN_UNKNOWN = 3;
const NAMED_MEMBERS = 2;

const REASONS = {
  list: () => "Listed beside",
  context: (context) => [text("q", context), ", like"],
  word: (word) => ["Has the word ", text("q", word), ", like"],
  topic: (word) => ["Near ", text("q", word), ", like"],
};

export async function proposalsView(view) {
  const { corpus, name, signal } = view;
  const judge = await SetJudge.of(view);
  const path = `${judge.resource}/expansions`;
  const unknown = h(".stack.tight");
  let best;

  async function load(onProgress) {
    const showUnknown = (terms = []) => fill(unknown, unknownNotices(judge, terms));
    try {
      const result = await run(path, { limit: FETCHED, preliminary: true }, { signal, onProgress });
      showUnknown(result.unknown);
      [best] = result.candidates;
      return result.candidates;
    } catch (error) {
      if (!error.passing) showUnknown(error.unknown);
      throw error;
    }
  }

  const proposals = deck({
    judge,
    signal,
    load,
    question: ["Does this belong in the set ", h("bdi", name), "?"],
    idOf: (candidate) => candidate.term,
    labelOf: (candidate) => candidate.term,
    card: (candidate) => card(corpus, candidate),
    row: (candidate) => row(candidate, best.score),
    finished: empty("accept", "Nothing left to propose", "Add a member of another kind, or more documents."),
  });
  const recipes = () => {
    const example = best?.term ?? "a term";
    return [
      {
        title: "Ask for proposals",
        path,
        body: { limit: 20 },
        job: true,
        python: "for candidate in entity_set.expand(limit=20):\n    print(candidate.term, candidate.score)",
      },
      {
        title: "Judge",
        path: `${judge.resource}/judgements`,
        body: { accept: [example], reject: [] },
        python: py`entity_set.judge(accept=${[example]}, reject=[])`,
      },
    ];
  };
  return setPage(
    view,
    judge,
    recipes,
    unknown,
    h(".columns", proposals, h("aside.stack", acceptancePanel(judge), newestMembersPanel(corpus, judge))),
  );
}

function card(corpus, candidate) {
  const forms = candidate.forms.length > 0 && [" · also ", termList(candidate.forms.slice(0, 4))];
  return [
    h(
      ".headline",
      h("h2", concordanceLink(corpus, candidate.term)),
      h("p.muted", count(candidate.count, "occurrence"), forms),
    ),
    h(
      ".quotes",
      candidate.examples.map((example) => quote(corpus, example)),
    ),
    h(
      "ul.reasons",
      { "aria-label": "Reasons" },
      candidate.reasons.map((why) => h("li", reason(candidate, why))),
    ),
  ];
}

function reason(candidate, { kind, context, members, shared_by: sharing }) {
  const named = members.slice(0, NAMED_MEMBERS);
  const others = sharing > named.length && ` +${number(sharing - named.length)}`;
  const filled = context.replace(/\b_\b/, () => candidate.term);
  return [(REASONS[kind] ?? REASONS.context)(filled), " ", termList(named), others];
}

function row(candidate, bestScore) {
  const [why] = candidate.reasons;
  return [
    h("strong", term(candidate.term)),
    h("span.muted.optional", why && reason(candidate, why)),
    h("span.number", { title: "Occurrences" }, number(candidate.count)),
    meter(candidate.score / bestScore, candidate.score.toFixed(2)),
  ];
}

function unknownNotices(judge, unknown) {
  const replace = (wrong, right) => {
    judge.judge(wrong, null);
    judge.judge(right, "accept");
  };
  const one = ({ term: wrong, nearest }) =>
    notice(
      "warning",
      [text("q", wrong), " does not occur in the text.", nearest.length > 0 && " Replace it with"],
      nearest.slice(0, 3).map((right) => button(term(right), () => replace(wrong, right), { kind: ".small" })),
      button("Remove it", () => judge.judge(wrong, null), { kind: ".small.plain" }),
    );
  if (unknown.length <= SHOWN_UNKNOWN) return unknown.map(one);
  const members = h("a.button.small", { href: `${judge.resource}/members` }, "See the members");
  return notice("info", `${number(unknown.length)} members do not occur in the text. They stay in the set.`, members);
}
