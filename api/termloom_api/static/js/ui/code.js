// The dialog that shows how to do what a view does, from a shell and from Python.

import { h } from "../core/dom.js";
import { button } from "./controls.js";
import { openDialog } from "./dialog.js";
import { curlOf, pythonOf } from "./recipes.js";

export function showCode(recipes, corpus) {
  const commands = recipes.map((recipe) => `# ${recipe.title}\n${curlOf(recipe)}`).join("\n\n");
  const reference = h("a", { href: "/v1/docs", target: "_blank" }, "API reference");
  const content = () => [
    listing("curl", commands),
    listing("Python", pythonOf(recipes, corpus)),
    h("p.hint", "Both read your key from TERMLOOM_API_KEY. The ", reference, " has every call and option."),
  ];
  openDialog("This view as code", content, { kind: ".wide" });
}

function listing(language, source) {
  const lines = source.split("\n").map((line) => h(line.startsWith("#") ? "span.comment" : "span", `${line}\n`));
  const code = h("pre", { tabindex: 0, role: "region", "aria-label": language }, lines);
  const copy = button("Copy", copyCode, { kind: ".small" });

  async function copyCode() {
    getSelection().selectAllChildren(code);
    await navigator.clipboard?.writeText(source); // Pages served over plain HTTP have no clipboard.
    copy.textContent = navigator.clipboard ? "Copied" : "Selected: copy it with the keyboard";
  }

  return h(".listing", h(".row.apart", h("h3", language), copy), code);
}
