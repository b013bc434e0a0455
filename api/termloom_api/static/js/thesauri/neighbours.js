// The rows of a word's neighbours. One is selected: keys judge it, and its sentences are shown.

import { withQuery } from "../core/api.js";
import { h } from "../core/dom.js";
import { bindKeys } from "../core/keys.js";
import { bindVerdictKeys, liveToggles } from "../judging/buttons.js";
import { meter } from "../ui/lists.js";
import { term } from "../ui/text.js";
import { pairId } from "./judge.js";

export class Neighbours {
  #judgings = new Map();
  #selected = null;

  constructor(judge, container, onSelect, signal) {
    Object.assign(this, { judge, container, onSelect, signal });
    bindVerdictKeys((verdict) => this.#decide(verdict), signal, ["accept", "reject"]);
    bindKeys({ j: () => this.move(1), k: () => this.move(-1), u: () => this.#decide(null) }, signal);
    judge.addEventListener("undo", ({ detail: step }) => this.select(this.#rowOf(step.item)));
  }

  /** `neighbour` is a suggestion of the API's, and `previous` the verdict that the server has on it. */
  row(headword, neighbour, previous) {
    const item = { headword, term: neighbour.term, type: neighbour.type, added: neighbour.added };
    const options = { label: neighbour.term, item, previous };
    const element = h(
      "li.neighbour",
      { onpointerdown: () => this.select(element), onfocusin: () => this.select(element) },
      h("a.term", { href: withQuery(this.judge.resource, { word: neighbour.term }) }, term(neighbour.term)),
      neighbour.kind && h("span.badge", neighbour.kind.replace("_", " ")),
      neighbour.sure && !previous && h("span.badge", { title: "It goes into a search engine's file" }, "sure"),
      neighbour.score != null && meter(neighbour.score),
      liveToggles(this.judge, pairId(item), options, this.signal),
    );
    this.#judgings.set(element, options);
    return element;
  }

  #rowOf(pair) {
    return [...this.#judgings].find(([, { item }]) => pairId(item) === pairId(pair))?.[0];
  }

  judgingOf(pair) {
    return this.#judgings.get(this.#rowOf(pair));
  }

  remove(pair) {
    const row = this.#rowOf(pair);
    row?.remove();
    this.#judgings.delete(row);
  }

  select(row) {
    if (!row) return;
    this.#selected?.removeAttribute("aria-current");
    this.#selected = row;
    row.ariaCurrent = "true";
    this.onSelect(this.#judgings.get(row).item.term);
  }

  move(step) {
    const rows = [...this.container.querySelectorAll(".neighbour")];
    const row = rows[rows.indexOf(this.#selected) + step];
    this.select(row);
    row?.scrollIntoView({ block: "nearest" });
  }

  #decide(verdict) {
    const options = this.#judgings.get(this.#selected);
    if (!options) return;
    const id = pairId(options.item);
    if (this.judge.verdictOf(id, options.previous) !== verdict) this.judge.judge(id, verdict, options);
    this.move(1);
  }
}
