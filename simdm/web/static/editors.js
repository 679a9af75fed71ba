// The controls for each kind of feedback. An editor has its `nodes`, the `value` that they hold
// (undefined until it is complete), and the `options` that a letter's key operates.

import { LETTERS, cards, heading, measures } from "./cards.js";
import { element } from "./dom.js";

const CLASSES = { improve: "Improve", keep: "Keep", worsen: "May worsen" };
const RANGE = 0.1; // The share of an objective's span on either side of a range's first position.

export const PROMPTS = {
  choice: ["Which do you prefer?", ""],
  ranking: ["Put these in order", "Pick the best first, then the next. Pick one again to take it back."],
  reference_point: ["What would you like to reach?", "Set a level for each objective. It need not be attainable."],
  ranges: ["Which values would suit you?", "Set a range for each objective."],
  classification: ["What should change?", "To improve one objective, another must usually worsen."],
};

function lettered(objectives, options, inputs, marks = []) {
  return cards("label.option", objectives, options, ({ label }, index) => [
    inputs[index],
    element("kbd.letter", {}, LETTERS[index]),
    label ?? `Option ${LETTERS[index]}`,
    marks[index],
  ]);
}

function choice(name, objectives, { options }, given) {
  const radios = options.map((_, index) => element("input", { type: "radio", name, checked: index === given }));
  const value = () => (radios.some(isChecked) ? radios.findIndex(isChecked) : undefined);
  return { nodes: [lettered(objectives, options, radios)], value, options: radios };
}

const isChecked = (input) => input.checked;

function ranking(_name, objectives, { options }, given = []) {
  let picked = [...given];
  const marks = options.map(() => element("span.place"));
  const boxes = options.map((_, index) => element("input", { type: "checkbox", oninput: () => toggle(index) }));
  const left = () => [...options.keys()].filter((index) => !picked.includes(index));
  const value = () => (left().length > 1 ? undefined : [...picked, ...left()]);
  const show = () =>
    boxes.forEach((box, index) => {
      box.checked = picked.includes(index);
      marks[index].textContent = (value() ?? picked).indexOf(index) + 1 || "";
    });
  const toggle = (index) => {
    // Later places were chosen in view of this one, so they go with it.
    picked = picked.includes(index) ? picked.slice(0, picked.indexOf(index)) : [...picked, index];
    show();
  };
  show();
  return { nodes: [lettered(objectives, options, boxes, marks)], value, options: boxes };
}

/** A slider from the worst value found to the best, and a box that may also go beyond them. */
function level({ name, maximize }, ends, label, start) {
  const sign = maximize ? 1 : -1;
  const [min, max] = ends.values.map((end) => sign * end).sort((a, b) => a - b);
  const ariaLabel = `${name}: ${label}`;
  const box = element("input", { type: "number", step: "any", required: true, value: start, ariaLabel });
  const step = (max - min) / 200 || "any";
  const slider = element("input", { type: "range", min, max, step, value: sign * start, ariaLabel });
  slider.oninput = () => (slider.ariaValueText = box.value = tidy(sign * slider.valueAsNumber, ends));
  box.oninput = () => (slider.value = sign * box.valueAsNumber);
  slider.ariaValueText = box.value;
  return { node: element("span.level", {}, slider, box), value: () => box.valueAsNumber };
}

/** Rounded to about a thousandth of the span. */
function tidy(number, { values: [min, max] }) {
  const decimals = 2 - Math.floor(Math.log10(max - min || 1));
  return +number.toFixed(Math.min(Math.max(decimals, 0), 100));
}

/** `levelsOf` gives one objective's controls, from the value that the recommendation has there. */
function aspiration(objectives, { options, ends }, levelsOf) {
  const levels = objectives.map((objective, index) =>
    levelsOf(objective, ends[index], index, Number(options[0].values[index].replaceAll(",", ""))),
  );
  const rows = objectives.map((objective, index) => {
    const [worst, best] = objective.maximize ? ends[index].texts : ends[index].texts.toReversed();
    const span = element("span.muted", {}, `from ${worst} to ${best} ${objective.unit ?? ""}`);
    return element("div.aim", {}, heading(objective), span, levels[index].map(({ node }) => node));
  });
  const examples = cards("div.option", objectives, options, ({ label }, index) => [
    element("span", {}, index ? (label ?? "Also possible") : `Recommended${label ? `: ${label}` : ""}`),
  ]);
  const values = () => levels.map((own) => own.map(({ value }) => value()));
  return {
    nodes: [element("div.panel.aims", {}, rows), element("details", {}, element("summary", {}, "Some of what was found"), examples)],
    value: () => (values().flat().every(Number.isFinite) ? values() : undefined),
  };
}

function reference_point(_name, objectives, question, given) {
  const { nodes, value } = aspiration(objectives, question, (objective, ends, index, now) => [
    level(objective, ends, "level", given?.[index] ?? now),
  ]);
  return { nodes, value: () => value()?.flat() };
}

function ranges(_name, objectives, question, given) {
  const { nodes, value } = aspiration(objectives, question, (objective, ends, index, now) => {
    const [min, max] = ends.values;
    const around = [Math.max(min, now - RANGE * (max - min)), Math.min(max, now + RANGE * (max - min))];
    const [from, to] = given?.[index] ?? around.map((end) => tidy(end, ends));
    return [level(objective, ends, "from", from), level(objective, ends, "to", to)];
  });
  return { nodes, value: () => value()?.map((pair) => pair.sort((a, b) => a - b)) };
}

function classification(name, objectives, { options: [option] }, given) {
  const groups = objectives.map((_, index) =>
    Object.keys(CLASSES).map((value) =>
      element("input", { type: "radio", name: `${name}-${index}`, value, checked: value === (given?.[index] ?? "keep") }),
    ),
  );
  const rows = measures(objectives, option).map((measure, index) => {
    const buttons = groups[index].map((radio) => element("label.option", {}, radio, CLASSES[radio.value]));
    const about = { role: "radiogroup", ariaLabel: objectives[index].name };
    return element("div", {}, measure, element("div.classes", about, buttons));
  });
  return {
    nodes: [element("div.panel.aims", {}, element("h3", {}, option.label ?? "Recommended so far"), rows)],
    value: () => groups.map((radios) => radios.find(isChecked).value),
  };
}

const EDITORS = { choice, ranking, reference_point, ranges, classification };

/** A question's controls and "cannot tell", set to its answer if it has one. */
export function editorOf(name, objectives, question) {
  const kind = question.feedback;
  const own = EDITORS[kind](name, objectives, question, question.said?.[kind] ?? undefined);
  const type = kind === "choice" ? "radio" : "checkbox";
  const neither = element("input", { type, name, checked: question.said?.choice === null });
  const node = element("div.editor", {}, own.nodes, element("label.option.neither", {}, neither, "I cannot tell"));
  node.oninput = ({ target }) => (neither.checked &&= target === neither);
  return {
    node,
    /** The answer as the log spells it, or undefined while it is incomplete. */
    said() {
      if (neither.checked) return { choice: null };
      return own.value() === undefined ? undefined : { [kind]: own.value() };
    },
    press(key) {
      const input = key === "0" ? neither : own.options?.[LETTERS.indexOf(key)];
      input?.focus();
      input?.click();
    },
  };
}
