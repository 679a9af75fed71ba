// Keeping a page in step with its session. What the person enters waits in a queue, which outlasts
// a reload, until the server has saved it or has said why it cannot.

import { byId, element } from "./dom.js";

const IDLE_POLL = 2000; // Milliseconds between looks for what another tab has done.
const RETRY = 1000;
const TIMEOUT = 20_000;
const EXPLAIN_START_AFTER = 2000;
const BRIEFLY = 8000;
const UNREACHABLE = "The server cannot be reached.";
const STOPPED = "This session has stopped, and the server's terminal gives the cause.";
const CARRIES_ON = "Keep this page open: it keeps what you enter, and carries on by itself.";
const COMPILING = "The first start on a machine compiles simdm's numerical code, which can take a minute.";

document.querySelector("header").after(
  element(
    "div",
    { id: "alerts" },
    element("div", { id: "warnings", role: "alert" }),
    element("p.alert", { id: "offline", role: "alert", hidden: true }),
  ),
  element("p.muted", { id: "starting", hidden: true }),
);

const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

/** Say that some input was not taken. The warning stays until the person dismisses it. */
function warn(text) {
  const same = [...byId("warnings").children].find((line) => line.dataset.text === text);
  const line = same ?? byId("warnings").appendChild(element("p.alert"));
  const times = Number(line.dataset.times ?? 0) + 1;
  Object.assign(line.dataset, { text, times });
  line.replaceChildren(
    element("span", {}, text, times > 1 && ` (${times} times)`),
    element("button", { onclick: () => line.remove() }, "OK"),
  );
  return line;
}

/** The same for input that the page turns down as it is made, which needs saying only then. */
export function warnBriefly(text) {
  const line = warn(text);
  clearTimeout(line.timer);
  line.timer = setTimeout(() => line.remove(), BRIEFLY);
}

/** Messages in order. They are also kept in the browser's storage, unless that is blocked. */
class Queue {
  entries = [];

  constructor() {
    this.#store((storage) => {
      const own = Object.entries(storage).filter(([key]) => key.startsWith(location.pathname));
      this.entries = own.map(([, text]) => JSON.parse(text)).sort((a, b) => a.order - b.order);
    });
  }

  push(entry) {
    const bytes = crypto.getRandomValues(new Uint32Array(2));
    const receipt = [...bytes].map((number) => number.toString(36)).join("");
    const made = Date.now();
    const order = Math.max(made, (this.entries.at(-1)?.order ?? 0) + 1);
    const whole = { ...entry, receipt, made, order };
    this.entries.push(whole);
    this.#store((storage) => storage.setItem(location.pathname + receipt, JSON.stringify(whole)));
  }

  shift() {
    const { receipt } = this.entries.shift();
    this.#store((storage) => storage.removeItem(location.pathname + receipt));
  }

  #store(use) {
    try {
      use(localStorage);
    } catch {
      // The queue then lasts as long as the page, which asks before it closes.
    }
  }
}

export class Session {
  #state = { status: "working" };
  #drawn = null;
  #queue = new Queue();
  #poll = null;
  #wake = () => {};

  /** `draw` gets each new turn's state; `wait` is told whether the page is behind, and how far. */
  constructor(draw, wait = () => {}) {
    this.draw = draw;
    this.wait = wait;
    addEventListener("beforeunload", (event) => this.#queue.entries.length && event.preventDefault());
    this.#explainStart();
    this.#follow();
  }

  /** Whether the page shows something that has been acted on already. */
  get busy() {
    return this.#queue.entries.length > 0 || this.#state.status === "working";
  }

  /** Queue a message. `what` names it to the person, should it not be taken. */
  say(kind, message, what) {
    this.#queue.push({ kind, message, what });
    this.#showStatus();
    this.#poll?.abort();
    this.#wake();
  }

  async #follow() {
    while (this.#state.status !== "finished" || this.#queue.entries.length) {
      const [entry] = this.#queue.entries;
      this.#poll = entry ? null : new AbortController();
      const reply = await this.#request(entry);
      if (reply?.refusal) warn(`${entry.what} was not taken: ${reply.refusal}`);
      if (reply?.saved || reply?.refusal) this.#queue.shift();
      if (reply) this.#show(reply);
      if (this.#poll?.signal.aborted) continue;
      if (!reply || reply.status === "failed") await pause(RETRY);
      else if (!this.busy && reply.status === "waiting") {
        await Promise.race([pause(IDLE_POLL), new Promise((wake) => (this.#wake = wake))]);
      }
    }
  }

  /** The server's JSON; or null, with the trouble on display, if it should be asked again. */
  async #request(entry) {
    const signal = AbortSignal.any([AbortSignal.timeout(TIMEOUT), this.#poll?.signal].filter(Boolean));
    let [reply, trouble] = [null, UNREACHABLE];
    try {
      const response = await (entry ? send(entry, signal) : fetch("state", { signal }));
      if (response.ok) {
        reply = await response.json();
        trouble = reply.status === "failed" && STOPPED;
      } else if (response.headers.get("content-type")?.startsWith("text/plain")) {
        trouble = await response.text();
      }
    } catch {
      if (this.#poll?.signal.aborted) return null;
    }
    const text = trouble ? `${trouble} ${CARRIES_ON}` : "";
    // Setting it again would have a screen reader say it again.
    if (byId("offline").textContent !== text) byId("offline").textContent = text;
    byId("offline").hidden = !trouble;
    return reply;
  }

  #show(state) {
    this.#state = state;
    const turn = `${state.turn} ${state.status} ${state.content?.question?.number} ${state.content?.place}`;
    if (["waiting", "finished"].includes(state.status) && turn !== this.#drawn) {
      this.#drawn = turn;
      byId("starting").hidden = true;
      this.draw(state);
    }
    this.#showStatus(state);
  }

  #showStatus({ saved, refusal } = {}) {
    const { status, turn, progress } = this.#state;
    const waiting = this.#queue.entries.length;
    const notice = byId("notice");
    if (waiting) notice.textContent = waiting > 1 ? `Saving ${waiting}…` : "Saving…";
    else if (saved || refusal) notice.textContent = saved ? "Saved" : "Not saved";
    notice.classList.toggle("unsaved", waiting > 0);
    Object.assign(document.body.dataset, { status: this.busy ? "working" : status, turn });
    this.wait(this.busy, progress);
  }

  async #explainStart() {
    await pause(EXPLAIN_START_AFTER);
    while (!this.#drawn) {
      byId("starting").hidden = !byId("offline").hidden;
      byId("starting").textContent = `Getting ready, for ${Math.round(performance.now() / 1000)} s now. ${COMPILING}`;
      await pause(1000);
    }
  }
}

function send({ kind, message, receipt, made }, signal) {
  const age = Math.max(0, Date.now() - made) / 1000;
  return post(kind, { ...message, receipt, age }, signal);
}

export function post(path, message, signal) {
  const headers = { "content-type": "application/json" };
  return fetch(path, { method: "POST", headers, body: JSON.stringify(message), signal });
}
