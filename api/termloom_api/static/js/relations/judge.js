// The judging of a relation's patterns and mentions.

import { get, path } from "../core/api.js";
import { resultOf } from "../core/jobs.js";
import { Judge } from "../judging/judge.js";
import { toast } from "../ui/notices.js";

/** The verdict behind the API's `judgement` of a row. */
export const storedVerdict = (row) => ({ accepted: "accept", rejected: "reject" })[row.judgement] ?? null;

/** It also fires "learned", once the relation has taken a judgement into account. */
export class RelationJudge extends Judge {
  #relearning = Promise.resolve();

  static async of({ corpus, name, signal }, scope) {
    const judge = new RelationJudge(corpus.path + path`/relations/${name}`, signal, scope);
    // The server keeps no "undecided" for a relation, so this tab remembers what it has passed over.
    for (const step of judge.steps) if (step.verdict === "undecided") judge.known.set(step.id, step.verdict);
    judge.addEventListener("saved", ({ detail: job }) => (judge.#relearning = judge.#relearn(job, signal)));
    judge.fields = await get(judge.resource, {}, signal);
    return judge;
  }

  request(id, verdict) {
    return { body: { [verdict ?? "undecided"]: [id] } };
  }

  /** Resolves when the latest judgement has been learned, or could not be. */
  settled() {
    return this.#relearning;
  }

  async #relearn(job, signal) {
    try {
      this.fields = await (job ? resultOf(job, { signal }) : get(this.resource, {}, signal));
      this.dispatchEvent(new Event("learned"));
    } catch (error) {
      if (!signal.aborted) toast(new Error(`The judgement is saved, but not learned yet. ${error.message}`));
    }
  }
}
