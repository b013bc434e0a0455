// What is still to be judged, best first. It is asked for again after every judgement.


const RETRY_SECONDS = 3;

export class Ranking {
  /** Null until the first answer, and after a refusal. */
  items = null;
  error = null;
  loading = false;
  #stale = false;

  constructor(load, onChange, signal) {
    Object.assign(this, { load, onChange, signal });
  }

  /** One request at a time: judgements made meanwhile share the next. */
  async update() {
    this.#stale = true;
    if (this.loading) return;
    this.loading = true;
    while (this.#stale) {
      this.#stale = false;
      try {
        [this.items, this.error] = [await this.load(), null];
      } catch (error) {
        if (this.signal.aborted) return;
        this.error = error;
        if (error.passing) pause(RETRY_SECONDS, this.signal).then(() => this.error && this.update());
        else this.items = null;
      }
      this.loading = this.#stale;
      this.onChange();
    }
  }
}
