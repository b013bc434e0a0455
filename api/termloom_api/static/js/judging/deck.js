// One card to judge, above the ranking of what comes next.
//
// A judgement shows the next card at once. The new ranking then reorders only the list: a card never changes
// under the user's finger.

import { fill, h, whenChanged } from "../core/dom.js";
import { bindKeys } from "../core/keys.js";
import { button } from "../ui/controls.js";
import { empty, problemNotice } from "../ui/notices.js";
import { progressBar } from "../ui/progress.js";
import { bindVerdictKeys, undoControl, verdictButton } from "./buttons.js";
import { VERDICT_NAMES } from "./judge.js";
import { Ranking } from "./ranking.js";

const LISTED = 8;

/**
 * `load(showProgress)` gives the items. `idOf`, `labelOf`, `card` and `row` each take one.
 * `finished` is shown when none is left.
 */
export function deck({ judge, signal, question, load, idOf, labelOf, card, row, finished }) {
  const face = h(".face", { "aria-live": "polite" });
  const list = h("ol.queue", { "aria-label": "Up next" });
  const buttons = Object.keys(VERDICT_NAMES).map((verdict) => verdictButton(verdict, decide));
  const upNext = h("section.up-next", h("h2", "Up next"), list);
  const showProgress = (job) => !current && fill(face, progressBar(job.progress));
  const ranking = new Ranking(() => load(showProgress), draw, signal);
  let current = null;
  let drawn;
  const listAgain = whenChanged((items) => sliding(list, () => fill(list, items.map(entry))));

  function open() {
    const verdicts = judge.verdicts();
    if (current && verdicts.get(idOf(current))) current = null;
    return (ranking.items ?? []).filter((item) => !verdicts.get(idOf(item)));
  }

  function draw() {
    const items = open();
    current ??= items[0] ?? null;
    if (!current || current !== drawn) fill(face, current ? [h("p.question", question), card(current)] : noCard());
    drawn = current;
    for (const one of buttons) one.ariaDisabled = !current;
    const others = items.filter((item) => idOf(item) !== idOf(current)).slice(0, LISTED);
    upNext.hidden = !others.length;
    listAgain(others);
    list.ariaBusy = ranking.loading || judge.unsaved.length > 0;
  }

  function noCard() {
    const again = button("Try again", () => ranking.update(), { kind: ".small" });
    if (ranking.error) return problemNotice(ranking.error, again);
    if (ranking.loading) return progressBar({ stage: "ranking" });
    if (judge.unsaved.length)
      return empty("info", "Waiting for the server", "More will follow once it has your judgements.");
    return finished;
  }

  function entry(item) {
    const id = idOf(item);
    return h(
      "li",
      { "data-id": id },
      h("button", { type: "button", "data-key": id, onclick: () => show(item) }, row(item)),
    );
  }

  function show(item) {
    current = item;
    draw();
  }

  function decide(verdict) {
    if (current) judge.judge(idOf(current), verdict, { label: labelOf(current), item: current });
  }

  function move(step) {
    const items = open();
    const place = items.findIndex((item) => idOf(item) === idOf(current));
    if (items.length) show(items.at((Math.max(place, step < 0 ? 0 : -1) + step) % items.length));
  }

  judge.addEventListener("change", draw);
  judge.addEventListener("saved", () => ranking.update());
  judge.addEventListener("undo", ({ detail: step }) => step.item && show(step.item));
  bindVerdictKeys(decide, signal);
  bindKeys({ j: () => move(1), k: () => move(-1) }, signal);
  ranking.update();
  draw();
  return h(
    ".deck",
    h("section.card", { "aria-label": "To judge" }, face, h(".verdicts", buttons, undoControl(judge, signal))),
    upNext,
  );
}

/** Lets rows glide to their new places, so that the eye can follow what a judgement did. */
function sliding(list, change) {
  const places = () =>
    new Map(
      [...list.children].map((row) => [
        row.dataset.id,
        row.getBoundingClientRect().top - list.getBoundingClientRect().top,
      ]),
    );
  const before = places();
  change();
  if (matchMedia("(prefers-reduced-motion)").matches) return;
  const after = places();
  for (const row of list.children) {
    const distance = before.get(row.dataset.id) - after.get(row.dataset.id);
    if (distance) row.animate({ translate: [`0 ${distance}px`, "0"] }, { duration: 140, easing: "ease-out" });
  }
}
