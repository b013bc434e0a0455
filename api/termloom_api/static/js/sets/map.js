// A map of a set and its neighbours, on which terms can be judged too.

import { h } from "../core/dom.js";
import { bindKeys } from "../core/keys.js";
import { refresh } from "../core/router.js";
import { bindVerdictKeys, undoControl, verdictButton } from "../judging/buttons.js";
import { button } from "../ui/controls.js";
import { jobResult } from "../ui/progress.js";
import { usageBox } from "../ui/usage.js";
import { setPage } from "./frame.js";
import { SetJudge } from "./judge.js";
import { scatter } from "./scatter.js";

const NEIGHBOURS = 60;
const LEGEND = { accept: "Member", open: "Neighbour", undecided: "Undecided", reject: "Rejected" };

export async function mapView(view) {
  const judge = await SetJudge.of(view);
  const path = `${judge.resource}/maps`;
  const body = { neighbours: NEIGHBOURS };
  const recipes = () => [
    {
      title: "Map it",
      path,
      body,
      job: true,
      python: `print(entity_set.map(neighbours=${NEIGHBOURS}).wait()["points"])`,
    },
  ];
  const map = jobResult(path, { ...body, preliminary: true }, view.signal, ({ points }) =>
    points.length ? judgingMap(view, judge, points) : h("p.muted", "The corpus has none of these terms."),
  );
  return setPage(view, judge, recipes, map);
}

function judgingMap({ corpus, signal }, judge, unordered) {
  const importance = (point) => Object.keys(LEGEND).indexOf(point.verdict ?? "open");
  const points = unordered.toSorted((a, b) => importance(a) - importance(b));
  const { element, marks } = scatter(points, choose, signal);
  const usage = usageBox(corpus, signal);
  let selected;

  function paint() {
    const verdicts = judge.verdicts();
    for (const [term, mark] of marks) {
      mark.dataset.verdict = verdicts.get(term) ?? "open";
      mark.ariaLabel = `${term} (${LEGEND[mark.dataset.verdict]})`;
      mark.ariaPressed = term === selected;
      mark.tabIndex = term === selected ? 0 : -1;
    }
  }

  function select(term) {
    selected = term;
    paint();
    usage.show(term);
  }

  function choose(term) {
    select(term);
    usage.heading.scrollIntoView({ block: "nearest" }); // On a narrow screen it is below the map.
  }

  function move(step) {
    const place = points.findIndex((point) => point.term === selected);
    select(points.at((place + step) % points.length).term);
  }

  const decide = (verdict) => judge.judge(selected, verdict);
  judge.addEventListener("change", paint);
  bindVerdictKeys(decide, signal);
  bindKeys({ j: () => move(1), k: () => move(-1) }, signal);
  select((points.find((point) => !point.verdict) ?? points[0]).term);

  const legend = h(
    "ul.legend",
    Object.entries(LEGEND).map(([verdict, label]) => h("li", { "data-verdict": verdict }, label)),
  );
  const hint = h(
    "p.hint",
    "Terms that are used alike lie close together. Choose one with the mouse, or with ",
    h("kbd", "j"),
    " and ",
    h("kbd", "k"),
    ".",
  );
  const verdicts = h(".row", verdictButton("accept", decide), verdictButton("reject", decide));
  return h(
    ".columns",
    h(".stack.tight", element, h(".row.apart", legend, button("Redraw", refresh, { kind: ".small" })), hint),
    h("aside.panel.stack.inspector", usage.heading, verdicts, usage.examples, undoControl(judge, signal)),
  );
}
