// All judgements on a relation, open to a change of mind.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { capital } from "../core/format.js";
import { liveToggles, undoControl } from "../judging/buttons.js";
import { paged, table } from "../ui/lists.js";
import { empty } from "../ui/notices.js";
import { printEach } from "../ui/recipes.js";
import { term } from "../ui/text.js";
import { relationPage } from "./frame.js";
import { RelationJudge, storedVerdict } from "./judge.js";
import { pairPhrase, pairText, patternPhrase } from "./wording.js";

export async function relationJudgementsView(view) {
  const { signal } = view;
  const judge = await RelationJudge.of(view, "judgements");
  const source = { path: `${judge.resource}/judgements`, query: { limit: 100 }, signal };
  const first = await get(source.path, source.query, signal);

  function row(one) {
    const isPattern = one.kind === "pattern";
    const label = (isPattern ? one.phrase : one.head && pairText([one.head, one.tail])) ?? one.id;
    const subject = label === one.id ? label : isPattern ? patternPhrase(label) : pairPhrase(one.head, one.tail);
    return h(
      "tr",
      h("td.muted", capital(one.kind)),
      h("td.wide", h(".row", subject, !one.matched && h("span.badge.undecided", "No longer in the text"))),
      h("td.muted.optional.name", term(one.document)),
      h("td.actions", liveToggles(judge, one.id, { label, previous: storedVerdict(one) }, signal)),
    );
  }

  const recipes = () => [
    { title: "List its judgements", path: source.path, python: printEach("relation.judgements()") },
  ];
  const content = first.items.length
    ? [
        h(".toolbar", undoControl(judge, signal)),
        paged(table(["Kind", "Judged", ["Document", ".optional"], ""]), first, row, source),
      ]
    : empty("relations", "No judgements yet", "Those that you make on patterns and mentions are listed here.");
  return relationPage(view, judge, { recipes }, content);
}
