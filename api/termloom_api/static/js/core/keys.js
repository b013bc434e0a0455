// Shortcuts of a single key.

const TYPING = "input:not([type=checkbox], [type=radio], [type=range]), textarea, select";

/** `actions` maps a key, such as "y", to a function. They apply until `signal` aborts. */
export function bindKeys(actions, signal) {
  const onKey = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (event.target.closest(TYPING) || document.querySelector("dialog[open]")) return;
    const key = keyOf(event);
    if (!Object.hasOwn(actions, key)) return;
    event.preventDefault();
    // A key that is held down may move, but must not judge what nobody has seen.
    if (!event.repeat || key === "j" || key === "k") actions[key]();
  };
  addEventListener("keydown", onKey, { signal });
}

/** Escape leaves a field, so that the shortcuts apply again. */
export function bindEscape() {
  addEventListener("keydown", ({ key, target, defaultPrevented, isComposing }) => {
    if (key === "Escape" && !defaultPrevented && !isComposing && target.matches(TYPING)) target.blur();
  });
}

/** With an Arabic, Cyrillic or Chinese layout, a letter is known by its place on the keyboard. */
function keyOf({ key, code }) {
  const foreign = !/^[ -~]$/.test(key) && code.startsWith("Key");
  return (foreign ? code.slice(3) : key).toLowerCase();
}
