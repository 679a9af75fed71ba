// Keeping a page in step with its session. The server holds all state, so a reload loses nothing.

import { byId } from "./dom.js";

const IDLE_POLL = 2000; // Milliseconds between looks for what another tab has done.
const RETRY = 1000;

const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
const notify = (text) => (byId("notice").textContent = text);

/** A held Enter, or the second half of a double click, would act on the next turn's page. */
function dropRepeat(event) {
  const held = event.repeat && event.key === "Enter";
  if (held || (event.detail > 1 && event.target.closest("button"))) {
    event.preventDefault();
    event.stopPropagation();
  }
}

export class Session {
  #state = { status: "working", turn: -1 };
  #sending = false;
  #changes = 0;
  #wake = () => {};

  /** `draw` gets each new turn's state; `work` gets the progress while the person must wait. */
  constructor(draw, work = () => {}) {
    this.draw = draw;
    this.work = work;
    addEventListener("keydown", dropRepeat, true);
    addEventListener("click", dropRepeat, true);
    this.#follow();
  }

  /** Say something about the turn on display. It is sent until the server replies. */
  async say(kind, message) {
    if (this.#sending || this.#state.status !== "waiting") return;
    this.#sending = true;
    this.#changes += 1;
    document.body.dataset.status = "working";
    notify("");
    const reply = await this.#request(kind, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ turn: this.#state.turn, ...message }),
    });
    this.#sending = false;
    if (reply?.saved) notify("Saved");
    else if (reply && reply.status !== "failed") notify("Already answered; it counts once");
    this.#show(reply ?? this.#state);
    this.#wake();
  }

  async #follow() {
    while (["working", "waiting"].includes(this.#state.status)) {
      const changes = this.#changes;
      const state = this.#sending ? null : await this.#request("state");
      // What was asked for before the person spoke may be out of date.
      if (state && changes === this.#changes) this.#show(state);
      if (state?.status !== "working") {
        await Promise.race([pause(IDLE_POLL), new Promise((wake) => (this.#wake = wake))]);
      }
    }
  }

  #show(state) {
    const isNew = state.turn !== this.#state.turn || state.status !== this.#state.status;
    this.#state = state;
    Object.assign(document.body.dataset, { status: state.status, turn: state.turn });
    if (state.status === "working") this.work(state.progress);
    else if (isNew && state.status !== "failed") this.draw(state);
  }

  /** The server's JSON, once it can be reached; or null, if it refuses. */
  async #request(path, options) {
    for (;;) {
      try {
        const response = await fetch(path, options);
        if (response.status < 500) {
          byId("offline").hidden = true;
          if (response.ok) return await response.json();
          notify(await response.text());
          return null;
        }
      } catch {
        // The server may be restarting.
      }
      byId("offline").hidden = false;
      await pause(RETRY);
    }
  }
}
