// A set's mentions in its corpus.

import { get } from "../core/api.js";
import { kwicLine, kwicList } from "../ui/kwic.js";
import { paged } from "../ui/lists.js";
import { empty } from "../ui/notices.js";
import { printEach } from "../ui/recipes.js";
import { setPage } from "./frame.js";
import { SetJudge } from "./judge.js";

export async function setMentionsView(view) {
  const judge = await SetJudge.of(view);
  const source = { path: `${judge.resource}/mentions`, query: { limit: 50 }, signal: view.signal };
  const first = await get(source.path, source.query, view.signal);
  const recipes = () => [{ title: "List its mentions", path: source.path, python: printEach("entity_set.mentions()") }];
  const content = first.items.length
    ? paged(kwicList(), first, (found) => kwicLine(view.corpus, found), source)
    : empty("search", "No mentions", "The set finds nothing in the text.");
  return setPage(view, judge, recipes, content);
}
