// A corpus's thesauri, and the making of a new one.

import { getAll, path } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { count, dotted, freeName } from "../core/format.js";
import { run } from "../core/jobs.js";
import { go } from "../core/router.js";
import { field, form, input, more, select, submitButton } from "../ui/controls.js";
import { page, panel, tile } from "../ui/page.js";
import { pendingPanels } from "../ui/pending.js";
import { showingIn } from "../ui/progress.js";
import { keywords, printEach, py } from "../ui/recipes.js";

const METHODS = [
  ["default", "Default"],
  ["encoder", "With a sentence encoder (needs the extra)"],
  ["alt", "ALT, as published"],
];

export const thesaurusSummary = ({ summary }) =>
  dotted(count(summary.entries ?? 0, "entry", "entries"), count(summary.suggestions ?? 0, "suggestion"));

export async function thesauriView(view) {
  const { corpus, signal } = view;
  const address = `${corpus.path}/thesauri`;
  const [thesauri, pending] = await Promise.all([
    getAll(address, {}, signal),
    pendingPanels(view, "thesaurus", "Making a thesaurus"),
  ]);
  const usualName = freeName(
    "thesaurus",
    thesauri.map((one) => one.name),
  );
  const name = input({ value: usualName });
  const method = select(METHODS);
  const leastCount = input({ type: "number", min: 1, value: 5, required: true });
  const progress = h("");
  const chosenName = () => freeName(name.value, []) || usualName;
  const options = () => ({ method: method.value, min_count: leastCount.valueAsNumber });

  async function create() {
    const body = { name: chosenName(), ...options() };
    try {
      await run(address, body, { signal, onProgress: showingIn(progress) });
    } finally {
      fill(progress);
    }
    await go(address + path`/${body.name}`);
  }

  const recipes = () => [
    { title: "List the thesauri", path: address, python: printEach("corpus.thesauri.list()") },
    {
      title: "Make one",
      path: address,
      body: { name: chosenName(), ...options() },
      job: true,
      python: py`corpus.thesauri.create(${chosenName()}, ${keywords(options())})`,
    },
  ];
  const settings = more(
    "Settings",
    h(".pair", field("Method", method), field("Least count", leastCount, "Rarer words get no entry.")),
  );
  return page(
    view,
    { title: "Thesauri", lead: "Synonyms and related words, learned from how this text uses them.", recipes },
    thesauri.length > 0 &&
      h(
        ".tiles",
        thesauri.map((one) => tile(address + path`/${one.name}`, one.name, h("span.muted", thesaurusSummary(one)))),
      ),
    pending,
    panel(
      "New thesaurus",
      form(create, h(".starter.short", field("Name", name), submitButton("Make it")), settings, progress),
    ),
  );
}
