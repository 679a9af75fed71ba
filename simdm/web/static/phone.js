// The mobile user's page.

import { byId, element, fill, percent } from "./dom.js";
import { drawGraph } from "./graph.js";
import { Session } from "./session.js";

const MOST_FOUND = 60;
const MOST_EVIDENCE = 3;

const session = new Session(draw);
const query = byId("query");
let content;

function draw(state) {
  content = state.content;
  const finished = state.status === "finished";
  byId("main").hidden = false;
  byId("hand").hidden = finished;
  byId("outcome").hidden = !finished;
  byId("stage").textContent = `${state.turn} ${state.turn === 1 ? "tap" : "taps"}`;
  drawPhone(content);
  drawReasons(content.sorter);
  fill("comparison", [content.sorter, content.rival].map(column));
  drawGraph(byId("graph"), content);
  byId("graph-note").textContent = content.edges.length
    ? "A thicker arrow holds more pheromone. Orange ones lead from the open item."
    : "No trails yet. Sorters that use pheromone lay one with each step from item to item.";
  byId(finished ? "thanks" : "current").focus({ preventScroll: true });
}

function drawPhone({ current, places, sorter }) {
  byId("current").replaceChildren(
    ...(current ? [element("span.muted", {}, "Open now "), current] : ["Open anything to begin"]),
  );
  const before = new Map([...byId("screen").children].map((old) => [old.value, spot(old)]));
  const slots = Array.from({ length: places }, (_, place) => sorter.screen[place]);
  fill("screen", slots.map((item) => (item ? tile(item) : element("span.vacant"))));
  for (const moved of byId("screen").querySelectorAll("button")) glide(moved, before);
  query.value = "";
  search();
}

const spot = (node) => ({ x: node.offsetLeft, y: node.offsetTop });

/** Move a tile from its last place, so that the eye can follow the sorting. */
function glide(node, before) {
  if (matchMedia("(prefers-reduced-motion)").matches) return;
  const [from, to] = [before.get(node.value), spot(node)];
  const start = from ? { translate: `${from.x - to.x}px ${from.y - to.y}px` } : { opacity: 0 };
  node.animate([{ ...start, offset: 0 }], { duration: 220, easing: "ease-out" });
}

function tile(item, caption = item) {
  const icon = element("span.icon", { ariaHidden: "true" }, [...item][0].toUpperCase());
  const hue = [...item].reduce((hash, letter) => (hash * 31 + letter.codePointAt(0)) % 360, 0);
  icon.style.setProperty("--hue", hue);
  const onclick = () => session.say("tap", { item });
  return element("button.tile", { value: item, title: item, onclick }, icon, element("span", {}, caption));
}

/** Exact matches first, then beginnings, then the rest; a new name can be opened too. */
function search() {
  const typed = query.value.trim();
  const word = typed.toLowerCase();
  const rank = (name) => (name.toLowerCase() === word ? 0 : name.toLowerCase().startsWith(word) ? 1 : 2);
  const matches = content.items.filter((item) => item.toLowerCase().includes(word));
  matches.sort((one, other) => rank(one) - rank(other));
  const isNew = typed && !(matches.length && rank(matches[0]) === 0);
  const tiles = matches.slice(0, MOST_FOUND).map((item) => tile(item));
  fill("found", tiles, isNew && tile(typed, `New: ${typed}`));
}

function drawReasons({ screen, reasons }) {
  const number = (value) => (value ?? 0).toLocaleString("en", { maximumSignificantDigits: 2 });
  const chip = ([cause, value]) => element("span", {}, `${cause} `, element("b", {}, number(value)));
  const rows = reasons.map(({ item, score, evidence }) =>
    element(
      "li",
      {},
      element("strong", {}, item),
      element("span.muted", {}, ` score ${number(score)}`),
      element(
        "span.evidence",
        {},
        evidence.slice(0, MOST_EVIDENCE).map(chip),
      ),
    ),
  );
  fill("reasons", rows);
  const lack = screen.length ? "This sorter gives no reasons." : "Suggestions begin after two items.";
  byId("reasons-note").textContent = rows.length ? "The sorter's evidence for each item." : lack;
}

function column({ kind, screen, hits }, index) {
  const { scored } = content;
  return element(
    "div",
    {},
    element("h3", {}, kind),
    element("p.muted", {}, index ? "for comparison" : "on the phone"),
    element("p.rate", {}, scored ? percent(hits / scored) : "–"),
    element("p.muted", {}, `${hits} of ${scored} foreseen`),
    element("ol", {}, screen.map((item) => element("li", {}, item))),
  );
}

function pressKey(event) {
  const typing = event.target === query || byId("confirm").open;
  if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "/") {
    event.preventDefault();
    query.focus();
  } else if (/^[1-9]$/.test(event.key)) {
    byId("screen").children[event.key - 1]?.click();
  }
}

query.oninput = search;
byId("search").onsubmit = (event) => {
  event.preventDefault();
  if (query.value.trim()) byId("found").firstChild.click();
};
byId("leave").onclick = () => byId("confirm").showModal();
byId("finish").onclick = () => session.say("leave", {});
addEventListener("keydown", pressKey);
