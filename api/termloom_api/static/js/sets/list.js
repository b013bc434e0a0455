// A corpus's sets, and the start of a new one: from typed seeds or from a suggestion.

import { getAll, path, post } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, dotted, freeName, moment } from "../core/format.js";
import { go } from "../core/router.js";
import { termsInput } from "../ui/completion.js";
import { field, form, input, submitButton } from "../ui/controls.js";
import { page, panel, tile } from "../ui/page.js";
import { jobResult } from "../ui/progress.js";
import { printEach, py } from "../ui/recipes.js";
import { termList } from "../ui/text.js";
import { importButton } from "./importing.js";

const SUGGESTED = 9;

export async function setsView(view) {
  const { corpus, query, signal } = view;
  const address = `${corpus.path}/sets`;
  const sets = await getAll(address, {}, signal);
  const taken = sets.map((set) => set.name);
  const name = input({ placeholder: "Named after the first seed" });
  const seeds = termsInput(corpus, {
    label: "Seeds",
    placeholder: "Type a term and press Enter",
    "data-focus": !sets.length || "seed" in query,
  });
  if (query.seed) seeds.set([query.seed]);
  const nameAfter = (seed) => freeName(`like ${seed}`, taken);
  const newSet = () => ({
    name: freeName(name.value, []) || nameAfter(seeds.values()[0] ?? "this"),
    members: seeds.values(),
    open: true,
  });

  async function create() {
    if (!seeds.values().length) throw new Error("Give at least one seed: a term that belongs in the set.");
    const set = await post(address, newSet());
    await go(address + path`/${set.name}`);
  }

  function choose(suggestion) {
    seeds.set(suggestion.seeds);
    name.value = suggestion.label ? freeName(suggestion.name, taken) : nameAfter(suggestion.name);
    name.focus();
    name.select();
  }

  const recipes = () => {
    const body = newSet();
    return [
      { title: "List the sets", path: address, python: printEach("corpus.sets.list()") },
      {
        title: "Suggest some",
        path: `${corpus.path}/set-suggestions`,
        body: {},
        job: true,
        python: 'print(corpus.sets.suggest().wait()["sets"])',
      },
      {
        title: "Create one",
        path: address,
        body,
        python: py`corpus.sets.create(${body.name}, ${body.members}, open=True)`,
      },
    ];
  };
  const setTile = (set) =>
    tile(
      address + path`/${set.name}`,
      set.name,
      h("span.muted", dotted(count(set.size, "member"), moment(set.updated_at))),
    );
  return page(
    view,
    { title: "Sets", lead: "Give two or three examples of a kind of thing, then judge what else belongs.", recipes },
    sets.length > 0 && h(".tiles", sets.map(setTile)),
    panel(
      ["New set", importButton(view, (stem) => freeName(name.value, []) || freeName(stem, taken))],
      form(
        create,
        h(
          ".starter",
          h(".field", h("span.label", "Seeds"), seeds.element),
          field("Name", name),
          submitButton("Start judging"),
        ),
      ),
    ),
    !corpus.model.preliminary && suggestions(view, choose),
  );
}

function suggestions({ corpus, signal }, choose) {
  const offer = (set) => {
    const others = set.members.filter((member) => !set.seeds.includes(member));
    return h(
      "button.tile",
      { type: "button", onclick: () => choose(set) },
      h("strong", h("span", termList(set.label ? [set.label] : set.seeds))),
      h("span.muted.clamp", termList(set.label ? set.members : others)),
    );
  };
  const render = ({ sets }) =>
    sets.length ? h(".tiles", sets.map(offer)) : h("p.muted", "The text is too short to suggest any.");
  return h(
    "section.stack.tight",
    { "aria-label": "Suggested sets" },
    h("h2", "Or start from a group that the text suggests"),
    jobResult(`${corpus.path}/set-suggestions`, { limit: SUGGESTED }, signal, render),
  );
}
