// The buttons and keys that judge.

import { fill, h } from "../core/dom.js";
import { bindKeys } from "../core/keys.js";
import { button, iconButton } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { term } from "../ui/text.js";
import { VERDICT_NAMES } from "./judge.js";

const KEYS = { accept: ["y", "a"], reject: ["n", "x"], undecided: ["u"] };

export function bindVerdictKeys(decide, signal, verdicts = Object.keys(KEYS)) {
  const bindings = verdicts.flatMap((verdict) => KEYS[verdict].map((key) => [key, () => decide(verdict)]));
  bindKeys(Object.fromEntries(bindings), signal);
}

export function verdictButton(verdict, decide) {
  const [key] = KEYS[verdict];
  const label = [VERDICT_NAMES[verdict], h("kbd", { "aria-hidden": true }, key)];
  return button(label, () => decide(verdict), {
    kind: `.verdict.${verdict}`,
    symbol: verdict,
    "aria-keyshortcuts": key,
  });
}

/** A small yes and no for a row. Pressing the one that is set takes the judgement back. */
export function verdictToggles(id, label, current, decide) {
  const toggle = (verdict) =>
    iconButton(verdict, `${VERDICT_NAMES[verdict]}: ${label}`, () => decide(verdict === current ? null : verdict), {
      kind: `.toggle.${verdict}`,
      "aria-pressed": verdict === current,
      "data-key": `${verdict} ${id}`,
    });
  return h("span.toggles", toggle("accept"), toggle("reject"));
}

/** Toggles that follow the judge. `options` are those of its `judge`. */
export function liveToggles(judge, id, options, signal) {
  const element = h("span");
  const draw = () => {
    const verdict = judge.verdictOf(id, options.previous);
    fill(
      element,
      verdictToggles(id, options.label, verdict, (given) => judge.judge(id, given, options)),
    );
    element.dataset.verdict = verdict ?? "";
  };
  judge.addEventListener("change", draw, { signal });
  draw();
  return element;
}

/** Names the last judgement, with a button and a key to take it back. */
export function undoControl(judge, signal) {
  const last = h("span.last");
  const label = ["Undo", h("kbd", { "aria-hidden": true }, "z")];
  const undo = button(label, () => judge.undo(), { kind: ".plain", symbol: "undo", "aria-keyshortcuts": "z" });

  function update() {
    const step = judge.steps.at(-1);
    undo.ariaDisabled = !step;
    last.dataset.verdict = step?.verdict ?? "";
    fill(last, step && [icon(step.verdict ?? "trash"), term(step.label)]);
  }

  judge.addEventListener("step", update);
  bindKeys({ z: () => judge.undo() }, signal);
  update();
  return h(".undo", last, undo);
}
