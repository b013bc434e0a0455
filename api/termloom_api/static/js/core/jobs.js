// Starts jobs and follows them to their end.

import { call, get, pause, post, Problem } from "./api.js";

const POLL_SECONDS = 1;

export const isFinished = (job) => !["queued", "running"].includes(job.state);
export const cancel = (job) => post(`/jobs/${job.id}/cancel`);

/** Gives the job's result, or throws its error. It outlasts a lost connection. */
export async function resultOf(job, { signal, onProgress } = {}) {
  while (!isFinished(job)) {
    onProgress?.(job);
    const pace = pause(POLL_SECONDS / 2); // A busy server answers without waiting.
    try {
      job = await get(`/jobs/${job.id}`, { wait: POLL_SECONDS }, signal);
    } catch (error) {
      if (!error.passing) throw error;
    }
    if (!isFinished(job)) await pace;
  }
  if (job.state === "succeeded") return job.result;
  throw new Problem(job.error ?? { code: "cancelled", detail: "The job was cancelled." });
}

export async function run(address, body, { signal, onProgress } = {}) {
  const job = await call("POST", address, { body, signal, query: { wait: POLL_SECONDS } });
  return resultOf(job, { signal, onProgress });
}
