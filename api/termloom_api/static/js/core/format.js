// Numbers, times and names as people read them.

const languages = new Intl.DisplayNames("en", { type: "language" });

export const number = (value) => value.toLocaleString("en");
export const percent = (share) => `${Math.round(share * 100)}%`;
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;
export const languageName = (code) => (code && code !== "und" ? languages.of(code) : null);
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");

export function moment(iso) {
  return new Date(iso).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
}

export function duration(seconds) {
  return seconds < 90 ? `${Math.max(1, seconds)} s` : `${Math.round(seconds / 60)} min`;
}

export function bytes(size) {
  const power = Math.min(4, Math.floor(Math.log10(size || 1) / 3));
  return `${(size / 1000 ** power).toFixed(power ? 1 : 0)} ${["bytes", "kB", "MB", "GB", "TB"][power]}`;
}

/** A file's name without its endings, or the name of its outermost folder. */
export const stemOf = (filename) => filename.split("/")[0].replace(/(\.\w{1,7})+$/, "");

/** Turns any text into a name that the API accepts. */
function asName(text) {
  const allowed = text.normalize("NFC").replace(/[^\p{L}\p{N}_.-]+/gu, "-");
  return [...allowed.replace(/^[.-]+|[.-]+$/g, "")].slice(0, 90).join("");
}

/** A name made of `text` that is not yet `taken`. */
export function freeName(text, taken) {
  const name = asName(text);
  let free = name;
  for (let suffix = 2; name && taken.includes(free); suffix++) free = `${name}-${suffix}`;
  return free;
}
