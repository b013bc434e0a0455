// The share of yes in each round. When it falls and stays low, a closed set is about complete.

import { fill, h } from "../core/dom.js";
import { percent } from "../core/format.js";
import { panel } from "../ui/page.js";
import { ROUND_SIZE } from "./judge.js";

const SHOWN_ROUNDS = 10;
const LOW = 0.15;
const OPEN_HINT = `Percent yes in each round of ${ROUND_SIZE}. An open set asks about its doubts, so a no helps as much.`;

export function acceptancePanel(judge) {
  const body = h(".stack.tight");
  const draw = () => {
    const rounds = judge.fields.rounds.slice(-SHOWN_ROUNDS);
    const hint = judge.fields.open ? OPEN_HINT : advice(rounds);
    fill(body, h("ol.chart", { vars: { columns: SHOWN_ROUNDS } }, rounds.map(bar)), h("p.hint", hint));
  };
  judge.addEventListener("saved", draw);
  draw();
  return panel("Acceptance by round", body);
}

function bar({ round, accepted, rejected, acceptance }) {
  const label = `Round ${round}: ${accepted} yes, ${rejected} no`;
  const figure = acceptance === null ? "–" : Math.round(acceptance * 100);
  return h(
    "li",
    { title: label, "aria-label": label, vars: { share: acceptance ?? 0 } },
    h("span.bar", h("span", figure)),
    h("span.tick", round),
  );
}

function advice(rounds) {
  const complete = rounds.filter((round) => round.accepted + round.rejected + round.undecided >= ROUND_SIZE).slice(-2);
  if (complete.length === 2 && complete.every((round) => round.acceptance <= LOW)) {
    return `Under ${percent(LOW)} yes twice in a row: the set may be complete.`;
  }
  return `Percent yes in each round of ${ROUND_SIZE}. When it stays low, you are about done.`;
}
