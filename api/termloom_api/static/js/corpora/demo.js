// The demo corpus: an excerpt of English Wikipedia.

import { call, path, post } from "../core/api.js";
import { h } from "../core/dom.js";
import { go } from "../core/router.js";
import { button } from "../ui/controls.js";

export const DEMO_NAME = "wikipedia-demo";

export function demoCredit() {
  const href = "https://creativecommons.org/licenses/by-sa/3.0/";
  const licence = h("a", { href, target: "_blank", rel: "noreferrer" }, "CC BY-SA");
  return h(
    "p.hint",
    "Text by the contributors of English Wikipedia, under ",
    licence,
    ", from the excerpt that ships with gensim.",
  );
}

export function demoOffer() {
  return h(
    ".panel.demo",
    h("", h("h2", "No text at hand?"), h("p", "Start with about a hundred Wikipedia articles."), demoCredit()),
    button("Try the demo corpus", startDemo, { kind: ".primary" }),
  );
}

async function startDemo() {
  const address = path`/corpora/${DEMO_NAME}`;
  await call("PUT", address, { body: { language: "en" } });
  await post(`${address}/demo-documents`);
  await post(`${address}/builds`);
  await go(address);
}
