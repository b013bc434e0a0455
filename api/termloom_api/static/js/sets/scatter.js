// Terms as labelled points, nudged apart until their labels can be read.

import { h, setVars } from "../core/dom.js";
import { term } from "../ui/text.js";

const MARGIN = 16;
const DOT = 14;
const range = (reach, step) => Array.from({ length: (2 * reach) / step + 1 }, (_, index) => index * step - reach);
const NUDGES = range(48, 12)
  .flatMap((x) => range(48, 4).map((y) => [x, y]))
  .sort((a, b) => Math.hypot(...a) - Math.hypot(...b));

/** `points` are `{ term, x, y }`, those whose labels matter most first. */
export function scatter(points, onSelect, signal) {
  const mark = (value) => h("button.point", { type: "button", onclick: () => onSelect(value) }, h("span", term(value)));
  const marks = new Map(points.map((point) => [point.term, mark(point.term)]));
  const element = h(".scatter", { role: "group", "aria-label": "Map" }, [...marks.values()]);
  const observer = new ResizeObserver(() => layOut(points, marks, element));
  observer.observe(element);
  signal.addEventListener("abort", () => observer.disconnect());
  return { element, marks };
}

/** A point with no room nearby shows its label only when it is hovered over or selected. */
function layOut(points, marks, { clientWidth, clientHeight }) {
  const [across, down] = ["x", "y"].map((axis) => stretched(points.map((point) => point[axis])));
  const labels = points.map((point) => marks.get(point.term).firstChild);
  const sizes = labels.map((label) => ({ width: label.offsetWidth + DOT, height: label.offsetHeight }));
  const inside = ({ x, y, width, height }) => x > 0 && y > 0 && x + width < clientWidth && y + height < clientHeight;
  const taken = [];
  const roomNear = (box) =>
    NUDGES.map(([x, y]) => ({ ...box, x: box.x + x, y: box.y + y })).find(
      (moved) => inside(moved) && !taken.some((other) => overlap(moved, other)),
    );

  points.forEach((point, index) => {
    const { width, height } = sizes[index];
    const x = MARGIN + across[index] * Math.max(0, clientWidth - 2 * MARGIN - width);
    const wanted = { x, y: MARGIN + down[index] * (clientHeight - 2 * MARGIN - height), width, height };
    const labelled = roomNear(wanted);
    const place = labelled ?? roomNear({ ...wanted, width: DOT });
    if (place) taken.push(place);
    marks.get(point.term).classList.toggle("crowded", !labelled);
    setVars(marks.get(point.term), { x: `${(place ?? wanted).x}px`, y: `${(place ?? wanted).y}px` });
  });
}

function stretched(values) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  return values.map((value) => (most > least ? (value - least) / (most - least) : 0.5));
}

const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
