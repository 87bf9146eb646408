// The explorer's view as a file. The DOM writes the SVG, so that names stay text.
function viewAsSvg(cy, { origin }, colourings) {
  const shape = (tag, attributes, text) => {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const name in attributes) element.setAttribute(name, attributes[name]);
    if (text) element.textContent = text;
    return element;
  };
  const [zoom, width, shown] = [cy.zoom(), cy.width(), cy.elements().not(".weak, .away")];
  const view = shape("svg", { width, height: cy.height(), "text-anchor": "middle" });
  shown.nodes(".tile").forEach((tile) => {
    const { x, y } = tile.renderedPosition();
    const [w, h] = [tile.renderedWidth(), tile.renderedHeight()];
    view.append(shape("rect", { x: x - w / 2, y: y - h / 2, width: w, height: h, fill: "#f4f6f8" }));
    tile.data("title").split("\n").forEach((line, row) => {
      const at = { x, y: y - h / 2 + (11 + 9.6 * row) * zoom };
      view.append(shape("text", { ...at, "font-size": 8 * zoom, "font-weight": "bold" }, line));
    });
  });
  shown.edges().forEach((edge) => {
    const [a, b] = [edge.source().renderedPosition(), edge.target().renderedPosition()];
    view.append(shape("line", {
      x1: a.x, y1: a.y, x2: b.x, y2: b.y, stroke: edge.data("colour"), opacity: edge.style("opacity"),
      "stroke-width": edge.data("width") * zoom,
      "stroke-dasharray": edge.hasClass("negative") ? `${3 * zoom} ${1.5 * zoom}` : "none",
    }));
  });
  const labels = [];
  shown.nodes(".feature").forEach((node) => {
    const [{ x, y }, r] = [node.renderedPosition(), node.renderedWidth() / 2];
    const look = { fill: node.data("colour"), stroke: "#59616d", "stroke-width": 0.3 * zoom };
    view.append(shape("circle", { cx: x, cy: y, r, ...look, opacity: node.style("opacity") }));
    if (!node.hasClass("named")) return;
    const at = { x, y: node.style("text-valign") === "top" ? y - r - 3 : y + r + 11 };
    const halo = { stroke: "#fff", "stroke-width": 3, "paint-order": "stroke" };
    labels.push(shape("text", { ...at, ...halo }, node.data("label")));
  });
  view.append(...labels);

  const key = [];
  let y = 4;
  const write = (x, text, look) => key.push(shape("text", { x: width + x, y: (y += 17), ...look }, text));
  const used = [shown.nodes(), shown.edges()].map((some) => new Set(some.map((one) => one.data("colour"))));
  for (const [kind, { name, legend: whole, smooth }] of colourings.entries()) {
    const legend = whole.filter(([, fill]) => smooth || used[kind].has(fill));
    if (!legend.length) continue;
    write(10, name, { "font-weight": "bold" });
    for (const [label, fill] of legend) {
      write(26, label.length > 44 ? `${label.slice(0, 43)}…` : label);
      key.push(shape("rect", { x: width + 10, y: y - 9, width: 10, height: 10, fill }));
    }
  }
  if (origin) write(10, origin, { "font-weight": "bold", fill: "#7a4b00" });
  const size = { width: width + 320, height: Math.max(cy.height(), y + 10) };
  const svg = shape("svg", { ...size, "font-family": "Helvetica, Arial, sans-serif", "font-size": 11.5 });
  svg.append(shape("rect", { ...size, fill: "#fff" }), view, ...key);
  return new XMLSerializer().serializeToString(svg);
}

async function asPng(svg) {
  const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
  await image.decode();
  const size = { width: 3 * image.width, height: 3 * image.height };
  const canvas = Object.assign(document.createElement("canvas"), size);
  canvas.getContext("2d").drawImage(image, 0, 0, size.width, size.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

function viewAsCsv(cy, { edges, origin }) {
  // As in nia's own files, an apostrophe keeps a spreadsheet from running a name as a formula.
  const quoted = (cell) => `"${cell.replace(/^(?='*[=+\-@])/, "'").replaceAll('"', '""')}"`;
  const words = edges.facts.filter(([name]) => ["Explanation", "Detail", "Enzyme", "Change"].includes(name));
  const header = ["source", "target", ...words.map(([name]) => name.toLowerCase()), "score", "negative", "simulated"];
  const rows = cy.edges().not(".weak, .away, .faded").map((edge) => {
    const i = edge.data("i");
    const texts = [edge.source().data("name"), edge.target().data("name"), ...words.map(([, cells]) => cells[i])];
    return [...texts.map(quoted), edges.score[i], Boolean(edges.negative[i]), Boolean(origin)];
  });
  return [header, ...rows].map((row) => `${row.join(",")}\n`).join("");
}

async function exportView(format, cy, graph, colourings) {
  const text = format === "csv" ? viewAsCsv(cy, graph) : viewAsSvg(cy, graph, colourings);
  const href = URL.createObjectURL(format === "png" ? await asPng(text) : new Blob([text]));
  Object.assign(document.createElement("a"), { href, download: `network_view.${format}` }).click();
}
