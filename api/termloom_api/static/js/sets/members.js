// A set's judged terms: the newest beside the proposals, and all of them in a view of their own.

import { getLines } from "../core/api.js";
import { fill, h, whenChanged } from "../core/dom.js";
import { number } from "../core/format.js";
import { remember } from "../core/router.js";
import { undoControl, verdictToggles } from "../judging/buttons.js";
import { chip, termInput } from "../ui/completion.js";
import { button, input, segments } from "../ui/controls.js";
import { table } from "../ui/lists.js";
import { panel } from "../ui/page.js";
import { printEach } from "../ui/recipes.js";
import { concordanceLink, termList } from "../ui/text.js";
import { setPage } from "./frame.js";
import { SetJudge } from "./judge.js";

const NEWEST = 15;
const ROWS = 200;
const LISTS = { accept: "Members", reject: "Rejected", undecided: "Undecided" };

function memberInput(corpus, judge) {
  const onPick = (value) => judge.judge(value, "accept");
  return termInput(corpus, { label: "Add a member", placeholder: "Add a member", symbol: "plus", onPick }).element;
}

export function newestMembersPanel(corpus, judge) {
  const chips = h("ul.chips");
  const all = h("a.quiet", { href: `${judge.resource}/members` });
  const memberChip = (member) => chip(member, () => judge.judge(member, null), ".accept");
  const drawChips = whenChanged((newest) => fill(chips, newest.map(memberChip)));
  const draw = () => {
    const members = judge.terms("accept");
    drawChips(members.slice(-NEWEST).reverse());
    all.textContent = `All ${number(members.length)}`;
  };
  judge.addEventListener("change", draw);
  draw();
  return panel(["Members", all], h(".stack.tight", memberInput(corpus, judge), chips));
}

export async function membersView(view) {
  const { corpus, query, signal } = view;
  const judge = await SetJudge.of(view);
  const path = `${judge.resource}/members`;
  const details = new Map((await getLines(`${judge.resource}/export`, signal)).map((member) => [member.term, member]));
  const list = table(["Term", ["Aliases and other forms", ".optional"], ["Count", ".number"], ""]);
  const footer = h(".row.centre");
  const filter = input({ "aria-label": "Filter", placeholder: "Filter", oninput: draw });
  let shown = Object.hasOwn(LISTS, query.show) ? query.show : "accept";
  let limit = ROWS;
  // A term that is judged anew keeps its row until the list is switched, so that nothing jumps.
  let listed = new Set();
  const reviewed = new Set();

  function draw() {
    const verdicts = judge.verdicts();
    listed = new Set([...listed, ...judge.terms(shown)]);
    const terms = [...listed]
      .reverse()
      .filter((term) => term.toLowerCase().includes(filter.value.trim().toLowerCase()));
    fill(
      list.body,
      terms.slice(0, limit).map((term) => row(term, verdicts.get(term) ?? null)),
    );
    fill(
      footer,
      terms.length > limit && button("Show more", showMore, { "data-key": "more" }),
      !terms.length && h("p.muted", "None."),
    );
  }

  function row(term, verdict) {
    const { aliases = [], forms = [], count, code, source } = details.get(term) ?? {};
    const unreviewed = source === "growth" && verdict === "accept" && !reviewed.has(term);
    const grown = unreviewed && h("span.badge.undecided", "Grown, not reviewed");
    const absent = !count && judge.fields.unmatched.includes(term) && h("span.badge.undecided", "Not in the text");
    return h(
      verdict === shown ? "tr" : "tr.moved",
      h("td", h(".row", concordanceLink(corpus, term), code && h("span.badge", code), grown, absent)),
      h("td.muted.optional", termList([...aliases, ...forms].slice(0, 6))),
      h("td.number", count == null ? "" : number(count)),
      h(
        "td.actions",
        verdictToggles(term, term, unreviewed ? null : verdict, (given) => review(term, given)),
      ),
    );
  }

  function review(term, verdict) {
    reviewed.add(term);
    judge.judge(term, verdict);
  }

  function showMore() {
    limit += ROWS;
    draw();
  }

  function switchTo(verdict) {
    [shown, listed] = [verdict, new Set()];
    remember({ show: verdict });
    draw();
  }

  judge.addEventListener("change", draw);
  draw();
  const recipes = () => [{ title: "List its members", path, python: printEach("entity_set.details()") }];
  const toolbar = h(
    ".toolbar",
    segments("List", LISTS, shown, switchTo),
    memberInput(corpus, judge),
    filter,
    undoControl(judge, signal),
  );
  return setPage(view, judge, recipes, toolbar, list.element, footer);
}
