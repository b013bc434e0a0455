// A relation's result: its pairs above a confidence, each with the sentences behind it.

import { get } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { count, number, percent } from "../core/format.js";
import { remember } from "../core/router.js";
import { liveToggles, undoControl } from "../judging/buttons.js";
import { button, checkbox } from "../ui/controls.js";
import { meter, paged, table } from "../ui/lists.js";
import { empty, notice } from "../ui/notices.js";
import { keywords, printEach, py } from "../ui/recipes.js";
import { term, text } from "../ui/text.js";
import { relationPage } from "./frame.js";
import { RelationJudge, storedVerdict } from "./judge.js";
import { assertionBadge, mentionQuote, pairLabel } from "./wording.js";

const COLUMNS = ["Head", "Tail", ["Confidence", ".optional"], ["Best sentence", ".optional"], ["Evidence", ".number"]];

export async function pairsView(view) {
  const { query, signal } = view;
  const judge = await RelationJudge.of(view, "pairs");
  const path = `${judge.resource}/pairs`;
  const [results, total, level, outdated] = [h(""), h("p.muted", { role: "status" }), h("output"), h("")];
  const slider = h("input", {
    type: "range",
    min: 0,
    max: 1,
    step: 0.01,
    "aria-label": "Least confidence",
    oninput: slide,
  });
  const negated = checkbox("Include negated", { checked: query.negated === "true", onchange: update });
  // Unset, the server applies the cut-off that it has learned.
  let least = query.min_confidence && Number(query.min_confidence);
  let asking;
  const filters = () => ({ min_confidence: least, negated: negated.box.checked || null });

  function slide() {
    least = slider.valueAsNumber;
    update();
  }

  async function update() {
    slider.value = least ?? judge.fields.cutoff;
    level.textContent = percent(slider.value);
    asking?.abort();
    asking = new AbortController();
    const source = { path, query: { ...filters(), limit: 50 }, signal: AbortSignal.any([signal, asking.signal]) };
    const first = await get(path, source.query, source.signal);
    remember(filters());
    total.textContent = count(first.total, "pair");
    fill(outdated);
    const none = empty(
      "relations",
      "No pair is that sure",
      "Lower the confidence, or judge some patterns and mentions.",
    );
    fill(
      results,
      first.total
        ? paged(table(COLUMNS), first, (pair) => pairRows(view.corpus, judge, pair, filters(), source.signal), source)
        : none,
    );
  }

  const offerUpdate = () =>
    fill(
      outdated,
      notice(
        "info",
        "The relation has learned from your judgements.",
        button("Update the table", update, { kind: ".small" }),
      ),
    );
  judge.addEventListener("learned", offerUpdate);
  await update();
  const recipes = () => [
    { title: "List its pairs", path, query: filters(), python: printEach(py`relation.pairs(${keywords(filters())})`) },
  ];
  const toolbar = h(
    ".toolbar",
    h(".slider", "Confidence of at least", slider, level),
    negated.element,
    total,
    undoControl(judge, signal),
  );
  return relationPage(view, judge, { recipes, filters }, toolbar, results, h(".floating", outdated));
}

function pairRows(corpus, judge, pair, filters, signal) {
  const cell = h("td", { colspan: COLUMNS.length });
  const evidence = h("tr.evidence", { hidden: true }, cell);
  const opener = button(number(pair.mentions), toggle, {
    kind: ".small.opener",
    "aria-expanded": false,
    "aria-label": `Evidence for ${pair.head} and ${pair.tail}`,
  });

  async function toggle() {
    if (!cell.firstChild) {
      const source = {
        path: `${judge.resource}/mentions`,
        query: { ...filters, head: pair.head, tail: pair.tail, limit: 10 },
        signal,
      };
      const body = h("ul.mentions");
      fill(
        cell,
        paged(
          { body, element: body },
          await get(source.path, source.query, signal),
          (mention) => mentionRow(corpus, judge, mention, signal),
          source,
        ),
      );
    }
    evidence.hidden = !evidence.hidden;
    opener.ariaExpanded = !evidence.hidden;
  }

  const row = h(
    "tr",
    h("td.name", h("strong", term(pair.head))),
    h("td.name", h("strong", term(pair.tail))),
    h(
      "td.optional.nowrap",
      meter(pair.confidence),
      pair.confirmed && h("span.badge.accept", "confirmed"),
      assertionBadge(pair),
    ),
    h("td.wide.optional", text("p.excerpt", pair.sentence)),
    h("td.actions", opener),
  );
  return [row, evidence];
}

function mentionRow(corpus, judge, mention, signal) {
  const toggles = liveToggles(
    judge,
    mention.id,
    { label: pairLabel(mention), previous: storedVerdict(mention) },
    signal,
  );
  return h(
    "li",
    mentionQuote(corpus, mention),
    assertionBadge(mention),
    h("span.number", percent(mention.confidence)),
    toggles,
  );
}
