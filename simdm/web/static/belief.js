// What the learner believes. Learners differ in what they report, so every part is optional.

import { element, percent, stretch } from "./dom.js";

const note = (text) => element("p.muted", {}, text);

export function learned(objectives, belief) {
  if (!belief) return [note("Nothing is known until you have answered.")];
  const { weights, low, high, rules, changed, dropped } = belief;
  if (!weights && !rules) return [];
  const rows = (weights ? objectives : []).map(({ name }, index) =>
    element(
      "span.measure",
      {},
      element("span.name", {}, name),
      element("span.value", {}, percent(weights[index])),
      element(
        "span.track",
        {},
        low && high && stretch("band", Math.max(low[index], 0), high[index]),
        stretch("dot", weights[index], weights[index]),
      ),
    ),
  );
  return [
    ...rows,
    ...(rules ?? []).map((rule) => element("p.rule", {}, rule)),
    low && high && note("The band shows the likely range."),
    changed && note("Your answers suggest that you have changed your mind."),
    dropped > 0 && note(`Earlier answers set aside, as newer ones contradict them: ${dropped}.`),
  ];
}
