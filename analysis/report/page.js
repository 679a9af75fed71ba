// Each card shows one of its views at a time, chosen by its menu or slider.

const CONFIG = { displayModeBar: false, showSendToCloud: false, responsive: true };
const EXPORT_WIDTH = 640;
const FRAME_MILLISECONDS = 280;
// On a touch screen, dragging over a figure should scroll the page.
const DRAG = matchMedia("(pointer: coarse)").matches ? false : "zoom";

function showOnly(elements, index) {
  elements.forEach((element, place) => (element.hidden = place !== index));
}

async function save(plot, title, filename) {
  const options = { format: "svg", width: EXPORT_WIDTH, height: plot.clientHeight };
  const figure = { data: plot.data, layout: { ...plot.layout, title } };
  const svg = await Plotly.toImage(figure, { ...options, imageDataOnly: true });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  link.download = filename;
  link.click();
}

function playOnClick(button, slider) {
  let timer = null;
  const stop = () => {
    clearInterval(timer);
    [timer, button.textContent] = [null, "Play"];
  };
  const advance = () => {
    slider.value = slider.value === slider.max ? 0 : slider.valueAsNumber + 1;
    slider.dispatchEvent(new Event("input"));
    if (slider.value === slider.max) stop();
  };
  slider.addEventListener("pointerdown", stop);
  button.addEventListener("click", () => {
    if (timer) return stop();
    [timer, button.textContent] = [setInterval(advance, FRAME_MILLISECONDS), "Pause"];
    advance();
  });
}

/** Menus of one name move together, where they offer the same choice. */
function moveOthers(menu) {
  for (const other of document.getElementsByName(menu.name)) {
    if (other === menu || ![...other.options].some(({ value }) => value === menu.value)) continue;
    other.value = menu.value;
    other.dispatchEvent(new Event("input"));
  }
}

function bringToLife(card) {
  const [plot, menu, slider] = [".plot", "select", "input"].map((s) => card.querySelector(s));
  const figures = plot && JSON.parse(card.querySelector("script").textContent);
  const chosen = () => menu?.selectedIndex ?? slider?.valueAsNumber ?? 0;
  const visible = new Map(); // What the reader has hidden or shown, which outlasts a change of view.
  const series = (trace) => trace.legendgroup || trace.name;
  const show = () => {
    const index = chosen();
    showOnly(card.querySelectorAll(".table, output span"), index);
    if (!plot) return;
    const { data, layout } = structuredClone(figures[index]);
    for (const trace of plot.data ?? []) if (series(trace)) visible.set(series(trace), trace.visible);
    for (const trace of data) trace.visible = visible.get(series(trace)) ?? true;
    plot.style.height = `${layout.height}px`;
    return Plotly.react(plot, data, { ...layout, dragmode: DRAG }, CONFIG);
  };
  card.addEventListener("input", show, true);
  menu?.addEventListener("change", () => moveOthers(menu));
  if (slider) playOnClick(card.querySelector(".play"), slider);
  card.querySelector(".save")?.addEventListener("click", () => {
    const label = menu?.value ?? card.querySelector("output span:not([hidden])")?.textContent ?? "";
    const words = label.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
    save(plot, figures[chosen()].heading, `${[card.dataset.name, ...words].join("-").slice(0, 80)}.svg`);
  });
  return show();
}

Promise.all([...document.querySelectorAll("article")].map(bringToLife)).then(() => {
  document.body.classList.add("drawn");
});
