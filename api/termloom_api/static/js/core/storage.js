// Values that the browser keeps.

/** JSON under one name: in `localStorage` for all tabs and visits, or in `sessionStorage` for this tab. */
export function stored(area, name, initial = null) {
  const key = `termloom.${name}`;
  return {
    get: () => JSON.parse(area.getItem(key)) ?? structuredClone(initial),
    set: (value) => (value == null ? area.removeItem(key) : area.setItem(key, JSON.stringify(value))),
  };
}

/** Unlike `crypto.randomUUID`, this also works on a page served over plain HTTP. */
export function randomId() {
  const bytes = crypto.getRandomValues(new Uint8Array(12));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
