// Tables, and lists that the API gives a page at a time.

import { getPage } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { percent } from "../core/format.js";
import { button } from "./controls.js";
import { notice } from "./notices.js";

/** A column is its heading, or `[heading, classes]`. Rows go into `body`. */
export function table(columns, rows = []) {
  const heading = (column) => {
    const [label, kind = ""] = [column].flat();
    return h(`th${kind}`, { scope: "col" }, label);
  };
  const body = h("tbody", rows);
  return { body, element: h(".table", h("table", h("thead", h("tr", columns.map(heading))), body)) };
}

/** Draws the page `first` into `list`, a `{ body, element }`, above a button for the next. */
export function paged(list, first, row, { path, query, signal }) {
  const footer = h(".row.centre");
  const restart = h(".problem", { role: "status" });
  let next;

  function add(page) {
    fill(restart, page.restarted && notice("info", "The list has changed, so it starts again from the top."));
    if (page.restarted) {
      fill(list.body);
      restart.scrollIntoView({ block: "center" });
    }
    list.body.append(...page.items.flatMap(row));
    next = page.next;
    if (!next) fill(footer);
  }

  fill(
    footer,
    button("Show more", async () => add(await getPage(path, query, next, signal))),
  );
  add(first);
  return h(".stack", restart, list.element, footer);
}

export function meter(share, label = percent(share)) {
  return h("span.meter", h("span.track", { vars: { share: Math.max(0, Math.min(1, share)) } }), label);
}
