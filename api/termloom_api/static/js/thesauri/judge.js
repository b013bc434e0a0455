// The judging of a thesaurus's pairs of words.

import { Judge } from "../judging/judge.js";

/** A judgement holds in both directions, so the id has none. */
export const pairId = ({ headword, term }) => JSON.stringify([headword, term].sort());

/** Each item is `{ headword, term, type?, added?, former? }`, where `former` is the item that it replaced. */
export class ThesaurusJudge extends Judge {
  request(_id, verdict, { headword, term, type, added }) {
    const list = verdict === "accept" && added ? "add" : (verdict ?? "forget");
    return { body: { [list]: [verdict === "accept" ? { headword, term, type } : { headword, term }] } };
  }

  undoRequest({ id, previous, item }) {
    return this.request(id, previous, item.former ?? item);
  }
}
