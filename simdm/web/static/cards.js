// Solutions as cards of numbers and bars.

import { element, stretch } from "./dom.js";

export const LETTERS = "ABCDEFGHIJ";
const STUB = 0.03; // The worst value keeps a visible bar.

/** A row for each objective of one solution. */
export function measures(objectives, { values, bars }) {
  return objectives.map(({ name, unit, maximize }, index) =>
    element(
      "span.measure",
      {},
      element(
        "span.name",
        {},
        name,
        element("span.arrow", { ariaHidden: "true" }, maximize ? " ↑ " : " ↓ "),
        element("span.direction", {}, maximize ? "higher is better" : "lower is better"),
      ),
      element("span.value", {}, values[index], unit && element("span.unit", {}, ` ${unit}`)),
      element("span.track", {}, stretch("bar", 0, STUB + (1 - STUB) * bars[index])),
    ),
  );
}

/** A question's options side by side, and "cannot tell", as one group of radio buttons. */
export function choices(group, objectives, question) {
  const radio = (choice) =>
    element("input", {
      type: "radio",
      name: group,
      value: JSON.stringify(choice),
      checked: choice === question.choice,
      required: true,
    });
  const cards = question.options.map((option, index) =>
    element(
      "label.option",
      {},
      element(
        "span.title",
        {},
        radio(index),
        element("kbd.letter", {}, LETTERS[index]),
        option.label ?? `Option ${LETTERS[index]}`,
      ),
      measures(objectives, option),
    ),
  );
  const grid = element("div.cards", {}, cards);
  grid.style.setProperty("--rows", objectives.length + 1);
  return [grid, element("label.option.neither", {}, radio(null), "I cannot tell")];
}

/** An index; null for "cannot tell"; undefined while nothing is chosen. */
export function chosen(form, group) {
  const { value } = form.elements[group];
  return value ? JSON.parse(value) : undefined;
}
