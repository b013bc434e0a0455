// One person's judging of one set, relation or thesaurus: verdicts count at once, and can be taken back.

import { enqueue, onOutboxChange, waiting } from "../core/outbox.js";
import { stored } from "../core/storage.js";
import { say } from "../ui/notices.js";

const UNDO_STEPS = 100;

export const VERDICT_NAMES = { accept: "Yes", reject: "No", undecided: "Undecided" };

/**
 * Subclasses give `request(id, verdict, item)`, where a verdict of null forgets the judgement.
 * It fires "change" whenever verdicts may have changed, "saved" when the server has taken one, "step" when this tab
 * has judged or undone, and "undo" with the step that it took back.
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
    return new Map([...this.known, ...this.unsaved.map((entry) => entry.effect)]);
  }

  /** `given` is the verdict that the server sent with the row. */
  verdictOf(id, given = null) {
    const verdicts = this.verdicts();
    return verdicts.has(id) ? verdicts.get(id) : given;
  }

  /** `item` is what was shown, for showing it again after an undo. */
  judge(id, verdict, { label = id, item, previous = null } = {}) {
    const step = { id, verdict, label, item, previous: this.verdictOf(id, previous) };
    this.#send(this.request(id, verdict, item), [id, verdict], [...this.steps, step].slice(-UNDO_STEPS));
    say(`${VERDICT_NAMES[verdict] ?? "Removed"}: ${label}`);
  }

  undo() {
    const step = this.steps.at(-1);
    if (!step) return;
    this.#send(this.undoRequest(step), [step.id, step.previous], this.steps.slice(0, -1));
    say(`Undone: ${step.label}`);
    this.dispatchEvent(new CustomEvent("undo", { detail: step }));
  }

  forgetSteps() {
    this.#steps.set(null);
  }

  undoRequest({ id, previous }) {
    return this.request(id, previous);
  }

  confirm(sent) {
    this.known.set(...sent.effect);
  }

  #send({ action = "judgements", body }, effect, steps) {
    enqueue({ resource: this.resource, action, body, effect });
    this.#steps.set(steps);
    this.dispatchEvent(new Event("step"));
  }
}
