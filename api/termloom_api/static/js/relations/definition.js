// The fields that define a relation: its seeds, and what its two arguments may be.

import { h } from "../core/dom.js";
import { capital } from "../core/format.js";
import { termInput } from "../ui/completion.js";
import { button, checkbox, field, input, select } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { slot } from "./wording.js";

const TYPES = ["person", "organization", "location", "group", "product", "event", "date", "quantity", "misc"];

export function definitionFields(corpus, sets, { onArguments, focus }) {
  const verbs = input({ placeholder: "sell, supply", "data-focus": focus });
  const pairs = pairFields(corpus);
  const symmetric = checkbox("It holds both ways, like being married");
  const kinds = [
    ["", "Any term"],
    ...sets.map(({ name }) => [`set:${name}`, `Set: ${name}`]),
    ...TYPES.map((type) => [`type:${type}`, `Any ${type === "misc" ? "other name" : type}`]),
  ];
  const sides = {
    head: select(kinds, "", { onchange: onArguments }),
    tail: select(kinds, "", { onchange: onArguments }),
  };
  const sideField = (side, letter) => field([slot(letter), ` ${capital(side)}`], sides[side]);

  function argumentValues() {
    const chosen = Object.entries(sides).filter(([, control]) => control.value);
    const entry = ([side, control]) => {
      const [kind, value] = control.value.split(":");
      return kind === "set" ? [`${side}_set`, value] : [`${side}_types`, [value]];
    };
    return Object.fromEntries(chosen.map(entry));
  }

  const typedVerbs = () =>
    verbs.value
      .split(/[,;،，、]/)
      .map((verb) => verb.trim())
      .filter(Boolean);
  return {
    argumentValues,
    directionValues: () => (symmetric.box.checked ? { symmetric: true } : {}),
    seedValues: () => ({ seed_verbs: typedVerbs(), seed_pairs: pairs.values() }),
    element: h(
      ".pair",
      h(
        ".stack",
        field("Start from verbs", verbs),
        h(".pair", sideField("head", "X"), sideField("tail", "Y")),
        symmetric.element,
      ),
      h(".field", h("span.label", "Or from pairs that you know"), pairs.element),
    ),
  };
}

function pairFields(corpus) {
  const rows = [];
  const list = h(".stack.tight");

  function addRow() {
    const side = (label) =>
      termInput(corpus, { label: `${label} of pair ${rows.length + 1}`, placeholder: label, keep: true });
    const [head, tail] = [side("Head"), side("Tail")];
    rows.push([head.field, tail.field]);
    list.append(h(".seed-pair", head.element, icon("arrow"), tail.element));
    return head.field;
  }

  function values() {
    const pairs = rows.map((fields) => fields.map((one) => one.value.trim())).filter((pair) => pair.some(Boolean));
    if (pairs.some((pair) => pair.includes("")))
      throw new Error("A pair lacks its head or its tail. Fill it in, or empty the other.");
    return pairs;
  }

  addRow();
  addRow();
  const another = button("Another pair", () => addRow().focus(), { kind: ".plain.small", symbol: "plus" });
  return { values, element: h(".stack.tight", list, h("", another)) };
}
