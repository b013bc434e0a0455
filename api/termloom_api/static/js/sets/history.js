// Every change to a set, by anyone. Each can be undone on its own.

import { get, post } from "../core/api.js";
import { h } from "../core/dom.js";
import { capital, moment, number } from "../core/format.js";
import { refresh } from "../core/router.js";
import { button } from "../ui/controls.js";
import { paged, table } from "../ui/lists.js";
import { printEach } from "../ui/recipes.js";
import { termList } from "../ui/text.js";
import { setPage } from "./frame.js";
import { authorName, SetJudge } from "./judge.js";

const COUNTS = [
  ["accepted", "accept", "yes"],
  ["rejected", "reject", "no"],
  ["undecided", "undecided", "undecided"],
  ["other", "other", "removed or edited"],
  ["conflicts", "undecided", "held back"],
  ["settled", "other", "settled"],
];

export async function historyView(view) {
  const judge = await SetJudge.of(view);
  const source = { path: `${judge.resource}/history`, query: { limit: 50 }, signal: view.signal };
  const first = await get(source.path, source.query, view.signal);

  async function toggle(change) {
    await post(`${judge.resource}/${change.undone ? "redo" : "undo"}`, { change: change.number });
    judge.forgetSteps(); // They no longer mirror the server's order.
    await refresh();
    document.querySelector(`[data-key="change ${change.number}"]`)?.focus();
  }

  const row = (change) =>
    h(
      change.undone ? "tr.moved" : "tr",
      h("td.rank", change.number),
      h("td", h(".row", change.kind !== "judgement" && h("span.badge", capital(change.kind)), badges(change))),
      h("td.wide", h("p.clamp", termList(change.terms))),
      h("td.muted.optional.nowrap", h("bdi", change.by === authorName() ? "This tab" : change.by)),
      h("td.muted.optional.nowrap", moment(change.created_at)),
      h(
        "td.actions",
        button(change.undone ? "Redo" : "Undo", () => toggle(change), {
          kind: ".small",
          "data-key": `change ${change.number}`,
        }),
      ),
    );
  const columns = [["#", ".rank"], "Change", "Terms", ["By", ".optional"], ["When", ".optional"], ""];
  const recipes = () => [{ title: "List its changes", path: source.path, python: printEach("entity_set.history()") }];
  return setPage(view, judge, recipes, paged(table(columns), first, row, source));
}

function badges(change) {
  const badge = ([field, tone, label]) =>
    h(`span.badge.${tone}`, change[field] === 1 ? capital(label) : `${number(change[field])} ${label}`);
  return COUNTS.filter(([field]) => change[field]).map(badge);
}
