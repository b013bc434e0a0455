// Says why a view's answers are stale, and draws it again once they have been brought up to date.

import { apiEvents, call, pause } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { refresh } from "../core/router.js";
import { button } from "../ui/controls.js";
import { notice } from "../ui/notices.js";

const FIRST_POLL_SECONDS = 1;
const SLOWEST_POLL_SECONDS = 10;

export const staleNotice = h(".stale", { role: "status" });

/** The views that judge follow their own judgements. */
const causesOf = (answer) => (answer.stale ?? []).filter(({ cause }) => cause !== "judgements");

/** For as long as a view is shown. */
export function watchStaleness(signal) {
  let watching = false;
  let inUse = false;
  fill(staleNotice);
  for (const type of ["keydown", "pointerdown"]) addEventListener(type, () => (inUse = true), { signal });
  apiEvents.addEventListener("read", ({ detail }) => watching || watch(detail), { signal });

  async function watch({ address, query, answer }) {
    const causes = causesOf(answer);
    // A corpus's own views say what it needs.
    if (!causes.length || /^\/corpora\/[^/]+$/.test(address)) return;
    watching = true;
    fill(staleNotice, notice("info", `This is not up to date. ${causes.map(({ detail }) => detail).join(" ")}`));
    const asked = { query: { ...query, cursor: null, limit: query?.limit && 1 }, signal };
    for (let seconds = FIRST_POLL_SECONDS; ; seconds = Math.min(1.3 * seconds, SLOWEST_POLL_SECONDS)) {
      await pause(seconds, signal);
      try {
        const left = causesOf(await call("GET", address, asked)).map(({ cause }) => cause);
        if (causes.some(({ cause }) => !left.includes(cause))) break;
      } catch (error) {
        if (!error.passing) break;
      }
    }
    if (signal.aborted) return;
    // A card must not change under a finger, nor typed text vanish.
    const offer = button("Show it", refresh, { kind: ".small" });
    if (inUse) fill(staleNotice, notice("info", "This has been brought up to date.", offer));
    else refresh();
  }
}
