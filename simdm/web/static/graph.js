// The pheromone graph. Items keep their order on a ring, so that it grows without jumping about.

import { characters } from "./dom.js";

const LABEL_LENGTH = 11;
const RING = { x: 135, y: 112 };

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** Items go round the ring in the order of their first use. */
function place(shown) {
  const most = Math.max(...shown.map(([, uses]) => uses));
  return new Map(
    shown.map(([item, uses], index) => {
      const angle = (2 * Math.PI * index) / shown.length - Math.PI / 2;
      const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
      const radius = 4 + 7 * Math.sqrt(uses / most);
      return [item, { x: RING.x * cos, y: RING.y * sin, cos, sin, radius }];
    }),
  );
}

/** A curve that bends to its right, so that the two ways between a pair of items stay apart. */
function arrow(from, to, strength, className) {
  const bend = {
    x: (from.x + to.x) / 2 - 0.14 * (to.y - from.y),
    y: (from.y + to.y) / 2 + 0.14 * (to.x - from.x),
  };
  const length = Math.hypot(bend.x - to.x, bend.y - to.y);
  const [dx, dy] = [(bend.x - to.x) / length, (bend.y - to.y) / length];
  const head = 6 + 5 * strength;
  const at = (back, side = 0) => {
    const away = to.radius + 2 + back;
    return `${to.x + dx * away - dy * side} ${to.y + dy * away + dx * side}`;
  };
  return shape(
    "g",
    { class: className, opacity: 0.35 + 0.65 * strength },
    shape("path", {
      d: `M${from.x} ${from.y} Q${bend.x} ${bend.y} ${at(head - 1)}`,
      "stroke-width": 0.8 + 3.2 * strength,
    }),
    shape("polygon", { points: [at(0), at(head, head / 2), at(head, -head / 2)] }),
  );
}

function node(item, { x, y, cos, sin, radius }, className) {
  const letters = characters(item);
  const label = letters.length > LABEL_LENGTH ? `${letters.slice(0, LABEL_LENGTH - 1).join("")}…` : item;
  const anchor = Math.abs(cos) < 0.1 ? "middle" : cos > 0 ? "start" : "end";
  const position = { x: x + cos * (radius + 6), y: y + sin * (radius + 11) + 4 };
  return shape(
    "g",
    { class: className },
    shape("title", {}, item),
    shape("circle", { cx: x, cy: y, r: radius }),
    shape("text", { ...position, "text-anchor": anchor }, label),
  );
}

export function drawGraph(svg, graph, current) {
  const nodes = place(graph.nodes);
  const edges = graph.edges.filter(([from, to]) => nodes.has(from) && nodes.has(to));
  const strongest = Math.max(...edges.map(([, , level]) => level)) || 1;
  const kind = (item) => (item === current ? "current" : "");
  const steps = edges.slice(0, 5).map(([from, to]) => `${from} to ${to}`);
  svg.setAttribute("viewBox", "-230 -148 460 296");
  svg.ariaLabel = `The strongest trails: ${steps.join("; ") || "none yet"}`;
  svg.replaceChildren(
    ...edges.reverse().map(([from, to, level]) =>
      arrow(nodes.get(from), nodes.get(to), level / strongest, kind(from)),
    ),
    ...[...nodes].map(([item, where]) => node(item, where, kind(item))),
  );
}
