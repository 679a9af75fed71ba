// The mobile user's page.

import { byId, characters, element, fill, percent } from "./dom.js";
import { drawGraph } from "./graph.js";
import { Session, post, warnBriefly } from "./session.js";

const MOST_FOUND = 60;
const MOST_EVIDENCE = 3;
const DOUBLE_CLICK = 200; // Milliseconds. Nobody aims a mouse twice in less.
const CLICK_DELAY = 80; // How long after a finger lifts its click may still come.

const session = new Session((state) => whenReleased(() => draw(state)));
const query = byId("query");
let content;
let ranked = {}; // The sorter's order for one typed text.
let showingAll = false;
let lastClick = -Infinity;
let pressed = false;
let release;
const heldBack = [];

/** Tiles stay as they are under a finger, or its touch would be lost or open another item. */
function whenReleased(change) {
  if (pressed) heldBack.push(change);
  else change();
}

function draw(state) {
  const isFirst = !content;
  content = state.content;
  const finished = state.status === "finished";
  byId("main").hidden = false;
  byId("hand").hidden ||= finished;
  byId("outcome").hidden = !finished;
  byId("stage").textContent = `${state.turn} ${state.turn === 1 ? "tap" : "taps"}`;
  byId("no-repeats").hidden = content.repeats;
  if (isFirst) fill("place", new Option("Anywhere", ""), content.places.map((place) => new Option(place, place)));
  if (!session.busy) byId("place").value = content.place ?? "";
  byId("whereabouts").hidden = !content.places.length;
  drawPhone(content);
  drawReasons(content.sorter);
  fill("comparison", [content.sorter, content.rival].map(column));
  drawGraph(byId("graph"), content.graph, content.current);
  byId("graph-note").textContent = graphNote(content.graph);
  if (finished) byId("confirm").close();
  if (finished || isFirst) byId(finished ? "thanks" : "current").focus({ preventScroll: true });
}

function graphNote({ edges, trails }) {
  if (!trails) return "No trails yet. Sorters that use pheromone lay one with each step from item to item.";
  const legend = "A thicker arrow holds more pheromone. Orange ones lead from the open item.";
  if (edges.length === trails) return legend;
  return `${legend} Shown are ${edges.length} of ${trails} trails: the open item's, then the strongest.`;
}

function drawPhone({ current, slots, sorter }) {
  byId("current").replaceChildren(
    ...(current ? [element("span.muted", {}, "Open now "), current] : ["Open anything to begin"]),
  );
  const before = new Map([...byId("screen").children].map((old) => [old.value, spot(old)]));
  const items = Array.from({ length: slots }, (_, slot) => sorter.screen[slot]);
  fill("screen", items.map((item) => (item ? tile(item) : element("span.vacant"))));
  for (const moved of byId("screen").querySelectorAll("button")) glide(moved, before);
  search();
}

const spot = (node) => ({ x: node.offsetLeft, y: node.offsetTop });

/** Move a tile from its last place, so that the eye can follow the sorting. */
function glide(node, before) {
  if (matchMedia("(prefers-reduced-motion)").matches) return;
  const [from, to] = [before.get(node.value), spot(node)];
  const start = from ? { translate: `${from.x - to.x}px ${from.y - to.y}px` } : { opacity: 0 };
  node.firstChild.animate([{ ...start, offset: 0 }], { duration: 220, easing: "ease-out" });
}

function tile(item, caption = item) {
  const icon = element("span.icon", { ariaHidden: "true" }, characters(item)[0].toUpperCase());
  const hue = [...item].reduce((hash, letter) => (hash * 31 + letter.codePointAt(0)) % 360, 0);
  icon.style.setProperty("--hue", hue);
  const face = element("span.face", {}, icon, element("span", {}, caption));
  return element("button.tile", { value: item, title: item, onclick: open }, face);
}

function open({ currentTarget, pointerType, detail, timeStamp }) {
  const [item, found] = [currentTarget.value, byId("found").contains(currentTarget)];
  const isDouble = pointerType === "mouse" && detail === 2 && timeStamp - lastClick < DOUBLE_CLICK;
  lastClick = timeStamp;
  if (isDouble) return warnBriefly("A double click counts as one tap.");
  session.say("tap", { item, query: (found && typedText()) || null }, `Your tap on ${item}`);
  byId("current").focus({ preventScroll: true });
  if (query.value) {
    [query.value, ranked] = ["", {}];
    search();
  }
}

const folded = (name) => name.normalize().toLowerCase();

const typedText = () => query.value.trim().toWellFormed().normalize();

async function askSorter() {
  const typed = typedText();
  try {
    const response = typed && (await post("matches", { query: typed }));
    if (!response.ok) return;
    const items = await response.json();
    if (typed !== typedText()) return;
    ranked = { typed, items };
    whenReleased(search);
  } catch {
    // Without the server, the page's own order stands.
  }
}

/** An exact match, the sorter's matches, beginnings, the rest; and a new name can be opened too. */
function search() {
  const typed = typedText();
  const word = folded(typed);
  const sorted = ranked.typed === typed ? ranked.items : [];
  const rank = (name) =>
    folded(name) === word ? 0 : sorted.includes(name) ? 1 : folded(name).startsWith(word) ? 2 : 3;
  const matches = [...new Set([...sorted, ...content.items.filter((item) => folded(item).includes(word))])];
  matches.sort((one, other) => rank(one) - rank(other));
  const isNew = typed && !(matches.length && rank(matches[0]) === 0);
  const shown = showingAll ? matches : matches.slice(0, MOST_FOUND);
  fill("found", shown.map((item) => tile(item)), isNew && tile(typed, `New: ${typed}`));
  byId("more").hidden = shown.length === matches.length;
  byId("more").textContent = `${shown.length} of ${matches.length} items. Show all`;
}

function drawReasons({ screen, reasons, meaning }) {
  const number = (value) => (value ?? 0).toLocaleString("en", { maximumSignificantDigits: 2 });
  const chip = ([cause, value]) => element("span", {}, `${cause}: `, element("b", {}, number(value)));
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
  byId("reasons-note").textContent = rows.length ? meaning : lack;
}

function column({ name, screen, hits }, index) {
  const { scored } = content;
  return element(
    "div",
    {},
    element("h3", {}, name),
    element("p.muted", {}, index ? "for comparison" : "on the phone"),
    element("p.rate", {}, scored ? percent(hits / scored) : "–"),
    element("p.muted", {}, `${hits} hits in ${scored} taps`),
    element("ol", {}, screen.map((item) => element("li", {}, item))),
  );
}

function releaseSoon() {
  clearTimeout(release);
  release = setTimeout(() => {
    pressed = false;
    for (const change of heldBack.splice(0)) change();
  }, CLICK_DELAY);
}

function pressKey(event) {
  const typing = event.target.matches("input, select") || byId("confirm").open;
  if (!content || byId("hand").hidden || typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "/") {
    event.preventDefault();
    query.focus();
  } else if (/^[1-9]$/.test(event.key)) {
    byId("screen").children[event.key - 1]?.click();
  }
}

query.oninput = () => {
  search();
  askSorter();
};
byId("place").onchange = ({ target }) => session.say("move", { place: target.value || null }, "Your change of place");
byId("search").onsubmit = (event) => {
  event.preventDefault();
  if (query.value.trim()) byId("found").firstChild.click();
};
byId("leave").onclick = () => byId("confirm").showModal();
byId("finish").onclick = () => {
  byId("hand").hidden = true;
  session.say("finish", {}, "Finishing");
};
byId("more").onclick = () => {
  showingAll = true;
  search();
};
byId("phone").onpointerdown = () => {
  clearTimeout(release);
  pressed = true;
};
for (const lift of ["pointerup", "pointercancel", "contextmenu"]) addEventListener(lift, releaseSoon);
addEventListener("keydown", pressKey);
