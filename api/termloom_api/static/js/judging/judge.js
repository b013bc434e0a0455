// One person's judging of one set, relation or thesaurus: verdicts count at once, and can be taken back.

import { enqueue, onOutboxChange, waiting } from "../core/outbox.js";
import { stored } from "../core/storage.js";
import { say } from "../ui/notices.js";

const UNDO_STEPS = 100;

export const VERDICT_NAMES = { accept: "Yes", reject: "No", undecided: "Undecided" };

/**
 * Subclasses give `request(id, verdict, item)`, where a verdict of null forgets the judgement.
 * It fires "change" whenever verdicts may have changed, and "saved" when the server has taken one.
 */
export class Judge extends EventTarget {
  /** Verdicts that the server is known to have. */
  known = new Map();
  #steps;

  constructor(resource, signal, scope = "") {
    super();
    this.resource = resource;
    this.#steps = stored(sessionStorage, `undo.${resource}.${scope}`, []);
    onOutboxChange(({ sent, answer }) => {
      if (sent?.resource === resource) {
        this.confirm(sent, answer);
        this.dispatchEvent(new CustomEvent("saved", { detail: answer }));
      }
      this.dispatchEvent(new Event("change"));
    }, signal);
  }

  get unsaved() {
    return waiting(this.resource);
  }

  /** What this tab can undo, oldest first. */
  get steps() {
    return this.#steps.get();
  }

  verdicts() {
    return new Map([...this.known, ...this.unsaved.flatMap((entry) => entry.effect)]);
  }

  /** `given` is the verdict that the server sent with the row. */
  verdictOf(id, given = null) {
    const verdicts = this.verdicts();
    return verdicts.has(id) ? verdicts.get(id) : given;
  }

  /** `item` is what was shown, for showing it again after an undo. */
  judge(id, verdict, { label = id, item, previous = null } = {}) {
    const step = { id, verdict, label, item, previous: this.verdictOf(id, previous) };
    this.#steps.set([...this.steps, step].slice(-UNDO_STEPS));
    this.#send(this.request(id, verdict, item), id, verdict);
    say(`${VERDICT_NAMES[verdict] ?? "Removed"}: ${label}`);
  }

  /** Gives the step that was taken back, if there was one. */
  undo() {
    const step = this.steps.at(-1);
    if (!step) return null;
    this.#steps.set(this.steps.slice(0, -1));
    this.#send(this.undoRequest(step), step.id, step.previous);
    say(`Undone: ${step.label}`);
    this.dispatchEvent(new CustomEvent("undo", { detail: step }));
    return step;
  }

  forgetSteps() {
    this.#steps.set(null);
  }

  undoRequest({ id, previous, item }) {
    return this.request(id, previous, item);
  }

  confirm(sent) {
    for (const [id, verdict] of sent.effect) this.known.set(id, verdict);
  }

  #send({ action = "judgements", body }, id, verdict) {
    enqueue({ resource: this.resource, action, body, effect: [[id, verdict]] });
  }
}
