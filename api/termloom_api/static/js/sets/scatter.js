// Terms as labelled points. A label that would cover another waits for hover or focus.

import { h } from "../core/dom.js";
import { term } from "../ui/text.js";

const SIDES = ["right", "left", "above", "below"];
const DOT = 5;
const GAP = 7;

/** `points` are `{ term, x, y }` in 0..1, those whose labels matter most first. */
export function scatter(points, onSelect, signal) {
  const marks = new Map(points.map((point) => [point.term, mark(point)]));
  const plot = h(".plot", [...marks.values()]);
  const element = h(".scatter", { role: "group", "aria-label": "Map" }, plot);

  function mark({ term: value, x, y }) {
    return h(
      "button.point",
      { type: "button", vars: { x, y }, onclick: () => onSelect(value) },
      h("span", term(value)),
    );
  }

  const observer = new ResizeObserver(() => placeLabels([...marks.values()], element.getBoundingClientRect()));
  observer.observe(plot);
  signal.addEventListener("abort", () => observer.disconnect());
  return { element, marks };
}

function placeLabels(marks, frame) {
  const measured = marks.map((mark) => {
    const { x, y, width, height } = mark.getBoundingClientRect();
    return { mark, x: x + width / 2, y: y + height / 2, size: mark.firstChild.getBoundingClientRect() };
  });
  const taken = measured.map(({ x, y }) => box(x - DOT, y - DOT, 2 * DOT, 2 * DOT));
  for (const { mark, x, y, size } of measured) {
    const { width, height } = size;
    const boxes = {
      right: box(x + GAP, y - height / 2, width, height),
      left: box(x - GAP - width, y - height / 2, width, height),
      above: box(x - width / 2, y - GAP - height, width, height),
      below: box(x - width / 2, y + GAP, width, height),
    };
    const inside = SIDES.filter((side) => boxes[side].left > frame.left && boxes[side].right < frame.right);
    const free = inside.find((side) => !taken.some((other) => overlap(boxes[side], other)));
    mark.dataset.side = free ?? inside[0] ?? "right";
    mark.classList.toggle("crowded", !free);
    if (free) taken.push(boxes[free]);
  }
}

const box = (left, top, width, height) => ({ left, top, right: left + width, bottom: top + height });
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
