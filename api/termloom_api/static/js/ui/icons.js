// Line icons on a grid of 24.

const SVG = "http://www.w3.org/2000/svg";
const circle = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const PATHS = {
  accept: "M5 12.5l4.5 4.5L19 7.5",
  reject: "M6.5 6.5l11 11M17.5 6.5l-11 11",
  undecided: "M8.5 9a3.5 3.5 0 1 1 5.3 3c-1.2.7-1.8 1.4-1.8 2.7M12 18.5v.1",
  undo: "M9 5L4.5 9.5 9 14M5 9.5h9.5a4.75 4.75 0 0 1 0 9.5H11",
  plus: "M12 5v14M5 12h14",
  arrow: "M5 12h14M13.5 6.5L19 12l-5.5 5.5",
  choose: "M8.5 9.5L12 6l3.5 3.5M8.5 14.5L12 18l3.5-3.5",
  search: `${circle(10.5, 10.5, 6)}M15 15l5 5`,
  code: "M8.5 7l-5 5 5 5M15.5 7l5 5-5 5",
  download: "M12 4v11M7.5 10.5L12 15l4.5-4.5M5 19.5h14",
  upload: "M12 15V4M7.5 8.5L12 4l4.5 4.5M4.5 14v5.5h15V14",
  trash: "M4.5 7h15M9.5 7V4.5h5V7M6.5 7l1 12.5h9l1-12.5",
  warning: "M12 4l9 15.5H3zM12 10v4.5M12 17v.1",
  info: `${circle(12, 12, 8.5)}M12 11v5M12 8v.1`,
  overview: "M4.5 4.5h6v6h-6zM13.5 4.5h6v6h-6zM4.5 13.5h6v6h-6zM13.5 13.5h6v6h-6z",
  documents: "M6 3.5h8l4.5 4.5v12.5H6zM13.5 3.5v5h5M9 13h6M9 16.5h6",
  phrases: "M4.5 6h15M4.5 10h11M4.5 14h7.5M4.5 18h4",
  sets: circle(8, 8.5, 3) + circle(16.5, 9.5, 2.5) + circle(11.5, 16.5, 3),
  relations: `${circle(6, 17, 2.5)}${circle(18, 7, 2.5)}M8 15.4l8-6.8`,
  thesauri: "M12 6.5C10 5 7 4.5 3.5 5v13c3.5-.5 6.5 0 8.5 1.5 2-1.5 5-2 8.5-1.5V5C17 4.5 14 5 12 6.5v13",
  keyboard: "M3 6.5h18v11H3zM7 10.5v.1M10.3 10.5v.1M13.7 10.5v.1M17 10.5v.1M8 14h8",
  theme: `${circle(12, 12, 8)}M12 4v16M12 8.5l5.5-2M12 13l7.5-3M12 17.5l7.5-3`,
  leave: "M10 4.5H5v15h5M10 12h10M16 8l4 4-4 4",
};

export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.classList.add("icon");
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", PATHS[name]);
  return svg;
}
