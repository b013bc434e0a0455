// The frame of a view: its title, actions and tabs.

import { call } from "../core/api.js";
import { h } from "../core/dom.js";
import { resultOf } from "../core/jobs.js";
import { bindKeys } from "../core/keys.js";
import { go } from "../core/router.js";
import { showCode } from "./code.js";
import { button, iconButton } from "./controls.js";
import { confirmThen } from "./dialog.js";

/** `recipes()` gives the calls behind the view, as they stand; see recipes.js. `tabs` are `[address, label]` pairs. */
export function page(view, { title, lead, actions, tabs, recipes }, ...content) {
  const code = () => showCode(recipes(), view.corpus);
  bindKeys({ c: code }, view.signal);
  return [
    h(
      "header.page-head",
      h(".titles", h("h1", { tabindex: -1 }, h("bdi", title)), lead && h("p.lead", lead)),
      h(".row", button(h("span.caption", "Code"), code, { symbol: "code" }), actions),
    ),
    tabs && h("nav.tabs", { "aria-label": title }, tabs.map(tab)),
    content,
  ];
}

function tab([href, label]) {
  return h("a", { href, "aria-current": href === location.pathname ? "page" : null }, label);
}

export function panel(title, ...content) {
  const [heading, ...extras] = [title].flat();
  return h("section.panel", { "aria-label": heading }, h("header", h("h2", heading), extras), content);
}

export function deleteButton({ what, name, loses, path, then }) {
  const remove = async () => {
    const job = await call("DELETE", path);
    if (job) await resultOf(job);
    go(then);
  };
  const ask = () => confirmThen(`Delete ${name}?`, `${loses} This cannot be undone.`, `Delete the ${what}`, remove);
  return iconButton("trash", `Delete the ${what}`, ask);
}

export function tile(href, title, ...details) {
  return h("a.tile", { href }, h("strong", h("bdi", title)), details);
}
