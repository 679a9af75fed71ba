// Replace the page with its figures as SVG, for the browser to print out.

(async () => {
  const drawn = [];
  for (const figure of JSON.parse(document.querySelector("main script").textContent)) {
    const size = { width: 640, height: figure.layout.height };
    drawn.push(await Plotly.toImage(figure, { format: "svg", imageDataOnly: true, ...size }));
  }
  document.documentElement.textContent = `drawn:${encodeURIComponent(JSON.stringify(drawn))}:`;
})();
