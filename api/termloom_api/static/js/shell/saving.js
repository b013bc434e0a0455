// Tells the user whether their judgements have reached the server.

import { fill, h } from "../core/dom.js";
import { count } from "../core/format.js";
import { discard, heldBack, obstacle, onOutboxChange, retryRefused, waiting } from "../core/outbox.js";
import { button } from "../ui/controls.js";
import { confirmThen } from "../ui/dialog.js";
import { saveFile } from "../ui/exports.js";
import { notice } from "../ui/notices.js";

/** Gives a quiet `state` for the sidebar, and an `alarm` that is empty while all is well. */
export function savingDisplay() {
  const state = h("p.saving");
  const alarm = h(".alarm", { role: "status" });
  let shown;

  function update() {
    const [entries, held] = [waiting(), heldBack()];
    const stuck = held.length > 0 || (obstacle !== null && entries.length > 0);
    state.dataset.state = stuck ? "stuck" : entries.length ? "saving" : "saved";
    state.textContent = stuck ? `${entries.length} unsaved` : entries.length ? "Saving…" : "All saved";
    const situation = stuck && `${entries.length} ${held.length}`;
    if (situation !== shown) fill(alarm, stuck && (held.length ? refusal(held) : delay(entries)));
    shown = situation;
  }

  onOutboxChange(update);
  return { state, alarm, update };
}

function delay(entries) {
  const cause = obstacle.status === 0 ? "No connection to the server." : obstacle.message;
  return notice(
    "warning",
    `${cause} You can go on: this browser keeps ${count(entries.length, "judgement")} to send later.`,
  );
}

function refusal(held) {
  const amount = count(held.length, "judgement");
  const lines = held.map(
    ({ resource, action, body }) => `${JSON.stringify({ path: `/v1${resource}/${action}`, body })}\n`,
  );
  const askToDiscard = () =>
    confirmThen(`Discard ${amount}?`, "They are kept nowhere else.", "Discard", () => discard(held));
  return notice(
    "error",
    `${amount} could not be saved. ${held.find((entry) => entry.refused).refused}`,
    button("Try again", retryRefused, { kind: ".small" }),
    button("Download", () => saveFile(new Blob(lines), "unsaved-judgements.jsonl"), { kind: ".small" }),
    button("Discard", askToDiscard, { kind: ".small" }),
  );
}
