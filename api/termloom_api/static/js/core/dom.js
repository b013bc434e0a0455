// Builds elements. A string only ever becomes a text node, so corpus text cannot turn into markup.

/** `h("a.button", { href, onclick }, "Text", child)`. Children may be nested lists; null and false are left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  const properties = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(properties)) {
    if (value != null) assign(element, name, value);
  }
  return fill(element, children);
}

function assign(element, name, value) {
  if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
  else if (name === "vars") setVars(element, value);
  else if (name.startsWith("aria-")) element.setAttribute(name, value);
  else if (value !== false) element.setAttribute(name, value === true ? "" : value);
}

export function setVars(element, vars) {
  for (const [name, value] of Object.entries(vars)) element.style.setProperty(`--${name}`, value);
}

/** Wraps `draw(list)`, to skip it when the list holds the same things as last time. */
export function whenChanged(draw) {
  let last = null;
  return (list) => {
    if (last?.length !== list.length || list.some((item, index) => item !== last[index])) draw(list);
    last = list;
  };
}

/** Replaces an element's children. If the focus was among them, it passes to the new one with the same `data-key`. */
export function fill(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
  return element;
}
