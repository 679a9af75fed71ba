// Solutions as cards of numbers and bars.

import { element, stretch } from "./dom.js";

export const LETTERS = [..."ABCDEFGHIJ"];
const STUB = 0.03; // The worst value keeps a visible bar.

export function heading({ name, maximize }) {
  return element(
    "span.name",
    {},
    name,
    element("span.arrow", { ariaHidden: "true" }, maximize ? " ↑ " : " ↓ "),
    element("span.direction", {}, maximize ? "higher is better" : "lower is better"),
  );
}

/** A row for each objective of one solution. */
export function measures(objectives, { values, bars }) {
  return objectives.map((objective, index) =>
    element(
      "span.measure",
      {},
      heading(objective),
      element("span.value", {}, values[index], objective.unit && element("span.unit", {}, ` ${objective.unit}`)),
      element("span.track", {}, stretch("bar", 0, STUB + (1 - STUB) * bars[index])),
    ),
  );
}

/** Options side by side. `title` gives what heads each card. */
export function cards(kind, objectives, options, title) {
  const card = (option, index) =>
    element(kind, {}, element("span.title", {}, title(option, index)), measures(objectives, option));
  const grid = element("div.cards", {}, options.map(card));
  grid.style.setProperty("--rows", objectives.length + 1);
  return grid;
}
