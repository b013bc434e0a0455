// Sends files. Unlike fetch, XMLHttpRequest tells how much has gone.

import { authorization, problemFrom, unreachable, withQuery } from "./api.js";

let latest = null;

/** Gives the job that reads the files. */
export async function upload(path, files, query, following) {
  const job = await send(path, files, query, following);
  latest = { id: job.id, again: (changes, anew) => upload(path, files, { ...query, ...changes }, anew) };
  return job;
}

/** A function that sends a job's files again with other options, if this page still has them. */
export const resender = (job) => (latest?.id === job.id ? latest.again : null);

function send(path, files, query, { signal, onProgress }) {
  const body = new FormData();
  for (const { name, file } of files.toSorted((a, b) => (a.name < b.name ? -1 : 1))) body.append("files", file, name);
  const request = new XMLHttpRequest();
  const warn = (event) => event.preventDefault();
  return new Promise((resolve, reject) => {
    request.upload.onprogress = ({ loaded, total }) => onProgress?.({ stage: "sending", done: loaded, total });
    request.onload = () =>
      request.status < 300
        ? resolve(JSON.parse(request.response))
        : reject(problemFrom(request.status, request.response));
    request.onerror = () => reject(unreachable());
    request.onabort = () => reject(signal.reason);
    request.onloadend = () => removeEventListener("beforeunload", warn);
    signal.addEventListener("abort", () => request.abort());
    addEventListener("beforeunload", warn);
    request.open("POST", withQuery(`/v1${path}`, query));
    request.setRequestHeader("Authorization", authorization());
    request.send(body);
  });
}
