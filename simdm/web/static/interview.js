// The decision maker's page.

import { learned } from "./belief.js";
import { LETTERS, choices, chosen, measures } from "./cards.js";
import { byId, element, fill } from "./dom.js";
import { Session } from "./session.js";

const [form, review, revision] = ["question", "review", "revision"].map(byId);
const session = new Session(draw, showProgress);
let content;
let askedAt;

function showProgress(progress) {
  byId("stage").textContent = content ? "Searching…" : "Getting ready…";
  if (progress !== null) byId("progress").value = progress;
}

function draw(state) {
  const before = content?.question?.number;
  content = state.content;
  const { objectives, question, answers, recommendation, belief, interactions } = content;
  review.close();
  byId("progress").value = state.progress;
  byId("stage").textContent = question ? stage(question, interactions) : "Finished";
  form.hidden = byId("present").hidden = byId("revise").hidden = !question;
  byId("outcome").hidden = Boolean(question);
  byId("so-far").hidden = false;
  byId("revise").disabled = !answers.length;
  fill("belief", learned(objectives, belief));
  if (question) {
    const none = element("p.muted", {}, "A recommendation follows your first answer.");
    fill("recommendation", answers.length ? solution(recommendation) : none);
    if (question.number !== before) ask(question);
  } else {
    finish();
  }
}

/** A round may pass without a question, so the two numbers can differ. */
function stage({ number, interaction }, rounds) {
  return `${number === interaction ? "Question" : "Round"} ${interaction} of ${rounds}`;
}

function solution(card) {
  return [card.label && element("h3", {}, card.label), ...measures(content.objectives, card)];
}

function ask(question) {
  fill("options", choices("choice", content.objectives, question));
  byId("certain").checked = false;
  updateForm();
  askedAt = performance.now();
  byId("prompt").focus({ preventScroll: true });
  scrollTo(0, 0);
}

function finish() {
  const { variables, label } = content.solution;
  fill("solution", solution(content.recommendation));
  fill("values", variables.map((value) => element("li", {}, String(+value.toPrecision(6)))));
  byId("variables").hidden = Boolean(label);
  byId("thanks").focus({ preventScroll: true });
  scrollTo(0, 0);
}

function updateForm() {
  const choice = chosen(form, "choice");
  byId("send").disabled = choice === undefined;
  byId("certain").disabled = choice === null;
  byId("certain").checked &&= choice !== null;
}

function openReview() {
  const earlier = content.answers.map((answer) =>
    element(
      "fieldset",
      {},
      element("legend", {}, `Question ${answer.number}`, answer.certain && " · you were certain"),
      choices(`answer-${answer.number}`, content.objectives, answer),
    ),
  );
  fill("earlier", earlier.reverse());
  byId("save").disabled = true;
  review.showModal();
}

const revised = () => content.answers.map(({ number }) => chosen(revision, `answer-${number}`));

function pressKey(event) {
  if (form.hidden || review.open || event.ctrlKey || event.metaKey || event.altKey) return;
  const radios = [...form.elements.choice];
  const keys = { 0: radios.pop(), S: byId("certain"), R: byId("revise") };
  radios.forEach((radio, index) => (keys[LETTERS[index]] = radio));
  const control = keys[event.key.toUpperCase()];
  control?.focus();
  control?.click();
}

form.onchange = updateForm;
form.onsubmit = (event) => {
  event.preventDefault();
  const answer = {
    choice: chosen(form, "choice"),
    certain: byId("certain").checked,
    response_time: (performance.now() - askedAt) / 1000,
  };
  session.say("answer", answer);
};
revision.onchange = () => {
  byId("save").disabled = revised().every((now, index) => now === content.answers[index].choice);
};
revision.onsubmit = (event) => {
  event.preventDefault();
  review.close();
  session.say("revision", { choices: revised() });
};
byId("revise").onclick = openReview;
byId("cancel").onclick = () => review.close();
addEventListener("keydown", pressKey);
