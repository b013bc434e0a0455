// The judging of a set.

import { get, path } from "../core/api.js";
import { randomId, stored } from "../core/storage.js";
import { Judge } from "../judging/judge.js";

export const ROUND_SIZE = 10;

/** The server's undo takes back the latest change under this name, and so leaves other people's alone. */
export function authorName() {
  const name = stored(sessionStorage, "author");
  if (!name.get()) name.set(`workbench-${randomId().slice(0, 6)}`);
  return name.get();
}

export class SetJudge extends Judge {
  #outdated = 0; // Judgements that were saved since the lists were fetched.

  static async of({ corpus, name, signal }) {
    const judge = new SetJudge(corpus.path + path`/sets/${name}`, signal);
    const fields = await get(judge.resource, {}, signal);
    if (!judge.fields) judge.#adopt(fields); // Else the outbox has just brought a newer state.
    return judge;
  }

  /** The terms with that verdict, oldest first. An alias is a part of its member. */
  terms(verdict) {
    const aliases = new Set(verdict === "accept" ? this.fields.merged.flatMap((member) => member.terms) : []);
    return [...this.verdicts()].filter(([term, given]) => given === verdict && !aliases.has(term)).map(([term]) => term);
  }

  request(term, verdict) {
    const judgement = verdict ? { [verdict]: [term], round: this.#round() } : { forget: [term] };
    return { body: { ...judgement, by: authorName() } };
  }

  undoRequest() {
    return { action: "undo", body: { by: authorName() } };
  }

  confirm(sent, answer) {
    if (answer?.members) return this.#adopt(answer);
    super.confirm(sent);
    if (answer) this.#fetchLists();
  }

  /** The answer to a judgement on a large set lacks its lists. Those that follow meanwhile share one request. */
  async #fetchLists() {
    if (this.#outdated++) return;
    try {
      let fields, asked;
      do {
        asked = this.#outdated;
        fields = await get(this.resource);
      } while (asked !== this.#outdated);
      this.#adopt(fields);
      this.dispatchEvent(new Event("change"));
    } catch {
      // The verdicts are saved and shown, and the next one fetches the rest.
    } finally {
      this.#outdated = 0;
    }
  }

  #adopt(fields) {
    const lists = { accept: fields.members, reject: fields.rejected, undecided: fields.undecided };
    this.fields = fields;
    this.known = new Map(Object.entries(lists).flatMap(([verdict, terms]) => terms.map((term) => [term, verdict])));
  }

  #round() {
    const unsaved = this.unsaved.map((entry) => entry.body.round).filter(Boolean);
    const saved = this.fields.rounds.at(-1);
    const round = unsaved.at(-1) ?? saved?.round ?? 1;
    const savedSize = saved?.round === round ? saved.accepted + saved.rejected + saved.undecided : 0;
    return savedSize + unsaved.filter((other) => other === round).length < ROUND_SIZE ? round : round + 1;
  }
}
