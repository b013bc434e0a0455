// The list of keys.

import { h } from "../core/dom.js";
import { openDialog } from "../ui/dialog.js";

const KEYS = [
  [["Y", "A"], "Yes"],
  [["N", "X"], "No"],
  [["U"], "Undecided"],
  [["Z"], "Undo the last judgement"],
  [["J", "K"], "Next and previous, without judging"],
  [["/"], "Go to the view's text field"],
  [["Esc"], "Leave the field, or close a dialog"],
  [["C"], "Show the view as curl and Python"],
  [["?"], "This list"],
];

export function showKeys() {
  const row = ([keys, meaning]) =>
    h(
      "",
      h(
        "dt",
        keys.map((key) => h("kbd", key)),
      ),
      h("dd", meaning),
    );
  openDialog("Keyboard", () => [h("dl.keys", KEYS.map(row)), h("p.hint", "Tab reaches everything else.")]);
}
