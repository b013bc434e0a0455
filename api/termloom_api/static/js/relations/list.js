// A corpus's relations, and the start of a new one: from verbs, from pairs or from a suggestion.

import { getAll, path } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { count, freeName } from "../core/format.js";
import { run } from "../core/jobs.js";
import { go } from "../core/router.js";
import { button, field, form, input, submitButton } from "../ui/controls.js";
import { page, panel, tile } from "../ui/page.js";
import { pendingPanels } from "../ui/pending.js";
import { jobResult, showingIn } from "../ui/progress.js";
import { keywords, printEach, py } from "../ui/recipes.js";
import { termList } from "../ui/text.js";
import { definitionFields } from "./definition.js";
import { relationSummary } from "./frame.js";
import { pairText, patternPhrase } from "./wording.js";

const SUGGESTED = 9;

export async function relationsView(view) {
  const { corpus, signal } = view;
  const address = `${corpus.path}/relations`;
  const [relations, sets, pending] = await Promise.all([
    getAll(address, {}, signal),
    getAll(`${corpus.path}/sets`, {}, signal),
    pendingPanels(view, "relation", "Learning a relation"),
  ]);
  const taken = relations.map((relation) => relation.name);
  const definition = definitionFields(corpus, sets, { onArguments: offerSuggestions, focus: !relations.length });
  const name = input({ placeholder: "Named after its seed" });
  const [progress, suggested] = [h(""), h("")];
  const nameFor = (seed) => freeName(name.value, []) || freeName(seed, taken) || freeName("relation", taken);

  const defined = (seeds) => ({ ...definition.argumentValues(), ...definition.directionValues(), ...seeds });

  async function learn(seeds, seedName) {
    const body = { name: nameFor(seedName), ...defined(seeds) };
    try {
      await run(address, body, { signal, onProgress: showingIn(progress) });
    } finally {
      fill(progress);
    }
    await go(address + path`/${body.name}`);
  }

  function submit() {
    const seeds = definition.seedValues();
    const [first] = [...seeds.seed_verbs, ...seeds.seed_pairs.map((pair) => pair.join(" "))];
    if (!first) throw new Error("Give a verb or a pair to start from, or choose a suggestion below.");
    return learn(seeds, first);
  }

  function offerSuggestions() {
    fill(suggested, button("Suggest relations", suggest));
  }

  function suggest() {
    const start = (pattern) => learn({ seed_patterns: [pattern.id] }, pattern.phrase.replace(/\b[XY]\b/g, "").trim());
    const render = ({ suggestions }) =>
      suggestions.length
        ? h(
            ".tiles",
            suggestions.map((one) => suggestionTile(one, start)),
          )
        : h("p.muted", "No wording is frequent between these two.");
    fill(
      suggested,
      jobResult(
        `${corpus.path}/relation-suggestions`,
        { ...definition.argumentValues(), limit: SUGGESTED },
        signal,
        render,
      ),
    );
  }

  const recipes = () => {
    const typed = definition.seedValues();
    const seeds = typed.seed_verbs.length + typed.seed_pairs.length ? typed : { seed_verbs: ["sell"] };
    const [title, values] = [nameFor(seeds.seed_verbs[0] ?? ""), defined(seeds)];
    return [
      { title: "List the relations", path: address, python: printEach("corpus.relations.list()") },
      {
        title: "Learn one",
        path: address,
        body: { name: title, ...values },
        job: true,
        python: py`corpus.relations.create(${title}, ${keywords(values)})`,
      },
    ];
  };
  offerSuggestions();
  return page(
    view,
    {
      title: "Relations",
      lead: "Say what links two things, such as who sells what. Termloom finds the other ways in which the text says it.",
      recipes,
    },
    relations.length > 0 &&
      h(
        ".tiles",
        relations.map((one) => tile(address + path`/${one.name}`, one.name, h("span.muted", relationSummary(one)))),
      ),
    pending,
    panel(
      "New relation",
      form(submit, definition.element, h(".starter.short", field("Name", name), submitButton("Find it")), progress),
    ),
    h(
      "section.stack.tight",
      { "aria-label": "Suggested relations" },
      h(
        "",
        h("h2", "Or start from a wording that is frequent"),
        h("p.hint", "Between the head and the tail chosen above."),
      ),
      suggested,
    ),
  );
}

function suggestionTile(pattern, start) {
  const examples = pattern.seed_pairs.slice(0, 3).map(pairText);
  const content = [
    h("strong", patternPhrase(pattern.phrase)),
    h("span.muted.clamp", `${count(pattern.mentions, "mention")}: `, termList(examples)),
  ];
  return button(content, () => start(pattern), { kind: ".tile" });
}
