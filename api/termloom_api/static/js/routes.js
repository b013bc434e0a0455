// The views by address. Addresses mirror the API's paths.

import { concordanceView } from "./corpora/concordance.js";
import { documentsView } from "./corpora/documents.js";
import { homeView } from "./corpora/home.js";
import { overviewView } from "./corpora/overview.js";
import { phrasesView } from "./corpora/phrases.js";
import { relationsView } from "./relations/list.js";
import { pairsView } from "./relations/pairs.js";
import { mentionQuestionsView, patternQuestionsView } from "./relations/questions.js";
import { relationJudgementsView } from "./relations/judgements.js";
import { historyView } from "./sets/history.js";
import { setsView } from "./sets/list.js";
import { mapView } from "./sets/map.js";
import { membersView } from "./sets/members.js";
import { setMentionsView } from "./sets/mentions.js";
import { proposalsView } from "./sets/proposals.js";
import { thesauriView } from "./thesauri/list.js";
import { lookupView } from "./thesauri/lookup.js";

const CORPUS = "corpora/:corpusName";

const ROUTES = [
  ["", homeView],
  [CORPUS, overviewView],
  [`${CORPUS}/documents`, documentsView],
  [`${CORPUS}/phrases`, phrasesView, "full model"],
  [`${CORPUS}/concordance`, concordanceView, "any model"],
  [`${CORPUS}/sets`, setsView, "any model"],
  [`${CORPUS}/sets/:name`, proposalsView, "any model"],
  [`${CORPUS}/sets/:name/members`, membersView],
  [`${CORPUS}/sets/:name/map`, mapView, "any model"],
  [`${CORPUS}/sets/:name/mentions`, setMentionsView, "full model"],
  [`${CORPUS}/sets/:name/history`, historyView],
  [`${CORPUS}/relations`, relationsView, "full model"],
  [`${CORPUS}/relations/:name`, patternQuestionsView, "full model"],
  [`${CORPUS}/relations/:name/mentions`, mentionQuestionsView, "full model"],
  [`${CORPUS}/relations/:name/pairs`, pairsView, "full model"],
  [`${CORPUS}/relations/:name/judgements`, relationJudgementsView],
  [`${CORPUS}/thesauri`, thesauriView, "full model"],
  [`${CORPUS}/thesauri/:name`, lookupView, "full model"],
];

export function findRoute(segments) {
  for (const [pattern, view, needs] of ROUTES) {
    const parts = pattern.split("/").filter(Boolean);
    const fits = (part, index) => part.startsWith(":") || part === segments[index];
    if (parts.length !== segments.length || !parts.every(fits)) continue;
    const named = parts.flatMap((part, index) => (part.startsWith(":") ? [[part.slice(1), segments[index]]] : []));
    return { view, needs, params: Object.fromEntries(named) };
  }
  return null;
}
