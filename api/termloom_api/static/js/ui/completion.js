// Fields that complete what is typed to the corpus's terms.

import { get } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { number } from "../core/format.js";
import { randomId } from "../core/storage.js";
import { iconButton, input } from "./controls.js";
import { icon } from "./icons.js";
import { term } from "./text.js";

/** A thesaurus's entries are called headwords, and repeat for each part of speech. */
function distinctTerms(items) {
  const terms = items.map((item) => ({ term: item.term ?? item.headword, count: item.count }));
  return terms.filter((one, index) => terms.findIndex((other) => other.term === one.term) === index);
}

/**
 * Enter calls `onPick` with the chosen term, or else with what was typed. In an empty field it submits the form.
 * The field is then emptied, unless it is to `keep` the term. `route` names another source of completions.
 */
export function termInput(corpus, { label, onPick, symbol, keep = false, route, ...properties }) {
  const id = `options-${randomId()}`;
  const list = h("ul.options", { id, role: "listbox", "aria-label": "Completions", hidden: true });
  const field = input({
    role: "combobox",
    "aria-label": label,
    "aria-controls": id,
    "aria-expanded": false,
    "aria-autocomplete": "list",
    oninput: complete,
    onkeydown: onKey,
    onblur: close,
    ...properties,
  });
  let options = [];
  let active = -1;
  let asking;

  async function complete() {
    const prefix = field.value.trim();
    if (!prefix) return close();
    asking?.abort();
    asking = new AbortController();
    show(options, -1);
    // Typing goes on without completions if the server cannot give them.
    const page = await get(route ?? `${corpus.path}/completions`, { prefix, limit: 8 }, asking.signal).catch(
      () => null,
    );
    if (!page) return;
    // An answer may come between the arrow key and Enter, and must not take the choice away.
    const [items, chosen] = [distinctTerms(page.items), options[active]];
    const index = chosen ? items.findIndex((item) => item.term === chosen.term) : -1;
    if (chosen && index < 0) show([chosen, ...items], 0);
    else show(items, index);
  }

  function show(items, index) {
    [options, active] = [items, index];
    fill(list, items.map(option));
    list.hidden = !items.length;
    field.ariaExpanded = !list.hidden;
    field.setAttribute("aria-activedescendant", index < 0 ? "" : `${id}-${index}`);
  }

  function option(item, index) {
    const onmousedown = (event) => {
      event.preventDefault();
      pick(item.term);
    };
    const properties = { id: `${id}-${index}`, role: "option", "aria-selected": index === active, onmousedown };
    return h("li", properties, term(item.term), h("small", number(item.count)));
  }

  function close() {
    asking?.abort();
    show([], -1);
  }

  function pick(value, typed = false) {
    field.value = keep ? value : "";
    close();
    onPick?.(value, typed);
  }

  function onKey(event) {
    if (event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const places = options.length + 1;
    if (step && options.length) show(options, ((active + 1 + step + places) % places) - 1);
    else if (event.key === "Enter" && field.value.trim()) pick(options[active]?.term ?? field.value.trim(), active < 0);
    else if (event.key === "Escape" && options.length) close();
    else return;
    event.preventDefault();
  }

  return { field, element: h(".completion", symbol && icon(symbol), field, list) };
}

export function chip(value, onRemove, kind = "") {
  const remove = iconButton("reject", `Remove ${value}`, onRemove);
  return h(`li.chip${kind}`, term(value), remove);
}

/** Collects several terms. `values()` includes one that is typed but not yet entered. */
export function termsInput(corpus, { onChange, ...properties }) {
  let terms = [];
  const chips = h("ul.chips");
  const add = (...values) => set([...terms, ...values]);
  // A term that holds a comma, such as "Washington, D.C.", can be picked from the completions.
  const parted = (text) => text.split(/[,;]\s|[，、；]/);
  const onPick = (value, typed) => add(...(typed ? parted(value) : [value]));
  const entry = termInput(corpus, { ...properties, onPick, onpaste: pasteLines });
  const distinct = (values) => [...new Set(values.map((value) => value.trim()).filter(Boolean))];

  function set(values) {
    terms = distinct(values);
    fill(
      chips,
      terms.map((value) => chip(value, () => remove(value))),
    );
    onChange?.(terms);
  }

  function remove(value) {
    set(terms.filter((other) => other !== value));
    entry.field.focus();
  }

  function pasteLines(event) {
    const lines = event.clipboardData.getData("text").split(/[\r\n\t]+/);
    if (lines.length < 2) return;
    event.preventDefault();
    add(...lines);
  }

  const values = () => distinct([...terms, ...parted(entry.field.value)]);
  return { set, values, field: entry.field, element: h(".terms-input", chips, entry.element) };
}
