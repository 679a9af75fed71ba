// The decision maker's page.

import { learned } from "./belief.js";
import { measures } from "./cards.js";
import { byId, element, fill } from "./dom.js";
import { PROMPTS, editorOf } from "./editors.js";
import { Session, warnBriefly } from "./session.js";

const [form, review, revision] = ["question", "review", "revision"].map(byId);
const session = new Session(draw, wait);
let content;
let editor;
let askedAt;
let answered; // The number of the last question that this page answered.
let underReview; // Each answer as it stood when the dialog opened, with its editor.

function wait(busy, progress) {
  byId("main").inert = busy;
  if (progress) byId("progress").value = progress;
  if (content) byId("stage").textContent = busy ? "Searching…" : stage(content);
}

/** A round may pass without a question, so the two numbers can differ. */
function stage({ question, interactions, finished }) {
  if (!question) return finished ? "Finished" : "Last step";
  const { number, interaction } = question;
  return `${number === interaction ? "Question" : "Round"} ${interaction} of ${interactions}`;
}

function draw(state) {
  const before = content?.question?.number;
  content = { ...state.content, finished: state.status === "finished" };
  const { objectives, question, answers, recommendation, belief, finished } = content;
  if (before && before !== question?.number && before !== answered) {
    warnBriefly(`Question ${before} was dealt with in another tab.`);
  }
  byId("main").inert = false;
  form.hidden = byId("present").hidden = !question;
  byId("outcome").hidden = Boolean(question);
  byId("so-far").hidden = false;
  byId("revise").hidden = finished;
  byId("revise").disabled = !answers.length;
  fill("belief", learned(objectives, belief));
  byId("belief").parentNode.hidden = !byId("belief").hasChildNodes();
  if (question) {
    const none = element("p.muted", {}, "A recommendation follows your first answer.");
    fill("recommendation", answers.length ? solution(recommendation) : none);
    if (question.number !== before) ask(question);
    else focus("prompt");
  } else {
    conclude();
  }
}

/** An open dialog keeps the focus, and the page behind it keeps its place. */
function focus(id) {
  if (review.open) return;
  byId(id).focus({ preventScroll: true });
  scrollTo(0, 0);
}

function solution(card) {
  const why = card.caveat && element("p.caveat", {}, card.caveat);
  return [card.label && element("h3", {}, card.label), ...measures(content.objectives, card), why];
}

function ask(question) {
  editor = editorOf("answer", content.objectives, question);
  fill("options", editor.node);
  [byId("prompt").textContent, byId("hint").textContent] = PROMPTS[question.feedback];
  form.dataset.feedback = question.feedback;
  byId("settled").hidden = !question.settled;
  byId("certain").checked = false;
  updateForm();
  askedAt = performance.now();
  focus("prompt");
}

function conclude() {
  const { variables } = content.recommendation;
  fill("solution", solution(content.recommendation));
  fill("values", variables.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));
  byId("variables").hidden = !variables.length;
  byId("variables").open = Boolean(content.solution.design);
  byId("closing").hidden = content.finished;
  byId("downloads").hidden = !content.finished;
  focus("thanks");
}

function updateForm() {
  const said = editor.said();
  byId("send").disabled = !said;
  byId("certain").disabled = said?.choice === null;
  byId("certain").checked &&= said?.choice !== null;
}

function openReview() {
  underReview = content.answers.toReversed().map((answer) => {
    const editor = editorOf(`answer-${answer.number}`, content.objectives, answer);
    return { ...answer, editor, before: JSON.stringify(editor.said()) };
  });
  const fieldset = ({ number, feedback, certain, editor }) => {
    const legend = [`${number}. ${PROMPTS[feedback][0]}`, certain && " · you were certain"];
    return element("fieldset", {}, element("legend", {}, legend), editor.node);
  };
  fill("earlier", underReview.map(fieldset));
  byId("save").disabled = true;
  review.showModal();
  const latest = underReview[0].editor.node;
  (latest.querySelector(":checked") ?? latest.querySelector("input")).focus({ preventScroll: true });
  review.scrollTop = 0;
}

/** Only what differs, so that a revision in another tab is not undone. */
function changes() {
  const changed = underReview.filter(({ editor, before }) => JSON.stringify(editor.said()) !== before);
  return changed.map(({ number, editor }) => [number, editor.said()]);
}

const tooEarly = () => warnBriefly("Not taken: the page was not ready. Wait until it is no longer grey.");

function pressKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toUpperCase();
  if (event.repeat && key === "ENTER") return event.preventDefault(); // It would act on the next page.
  if (event.target.type === "number") return;
  if (review.open) {
    const focused = underReview.find(({ editor }) => editor.node.contains(event.target));
    (focused ?? underReview[0]).editor.press(key);
  } else if (session.busy) {
    if (content && /^(\w|ENTER)$/.test(key)) tooEarly();
  } else if (key === "R" && !content.finished) {
    byId("revise").click();
  } else if (key === "S" && !form.hidden) {
    byId("certain").focus();
    byId("certain").click();
  } else if (key === "ENTER" && event.target === byId("prompt")) {
    if (byId("send").disabled) warnBriefly("Not taken: the answer was not complete.");
    byId("send").click();
  } else if (!form.hidden) {
    editor.press(key);
  }
}

function click(event) {
  if (event.detail > 1 && event.target.closest("main button, dialog button")) {
    // The second half of a double click would act on the next page.
    event.preventDefault();
    event.stopPropagation();
    warnBriefly("A double click counts once.");
  } else if (content && session.busy && event.detail < 2 && !event.target.closest("dialog, #alerts")) {
    tooEarly();
  }
}

form.oninput = updateForm;
form.onsubmit = (event) => {
  event.preventDefault();
  answered = content.question.number;
  const answer = {
    number: answered,
    said: editor.said(),
    certain: byId("certain").checked,
    response_time: (performance.now() - askedAt) / 1000,
  };
  session.say("answer", answer, `Your answer to question ${answered}`);
};
revision.oninput = () => {
  byId("save").disabled = !changes().length || changes().some(([, said]) => !said);
};
revision.onsubmit = (event) => {
  event.preventDefault();
  review.close();
  session.say("revision", { changes: Object.fromEntries(changes()) }, "Your revision");
};
byId("revise").onclick = openReview;
byId("cancel").onclick = () => review.close();
byId("stop").onclick = () => {
  answered = content.question.number;
  session.say("stop", {}, "Ending the questions");
};
byId("finish").onclick = () => session.say("finish", {}, "Finishing");
addEventListener("keydown", pressKey);
addEventListener("click", click, true);
