// An explorer's view as a picture. The DOM writes the SVG, so that names stay text.
function shape(tag, attributes, text) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const name in attributes) element.setAttribute(name, attributes[name]);
  if (text) element.textContent = text;
  return element;
}

function edgeShapes(edge, zoom) {
  const [colour, opacity, width] = [edge.data("colour"), edge.style("opacity"), edge.data("width") * zoom];
  const bends = edge.controlPoints() ? edge.renderedControlPoints() : [];
  const at = ({ x, y }) => `${x} ${y}`;
  const [start, end] = [edge.source().renderedPosition(), edge.target().renderedPosition()];
  const d = `M${at(start)} ${"LQC"[bends.length]}${[...bends, end].map(at).join(" ")}`;
  const line = shape("path", {
    d, fill: "none", stroke: colour, opacity, "stroke-width": width,
    "stroke-dasharray": edge.hasClass("negative") ? `${3 * zoom} ${1.5 * zoom}` : "none",
  });
  if (!edge.hasClass("directed")) return [line];
  const from = bends.at(-1) ?? start;
  const degrees = (Math.atan2(end.y - from.y, end.x - from.x) * 180) / Math.PI;
  const length = Math.max(9 * zoom * edge.numericStyle("arrow-scale"), 3 * width);
  const transform = `translate(${at(end)}) rotate(${degrees}) translate(${-edge.target().renderedWidth() / 2}) scale(${length})`;
  return [line, shape("polygon", { points: "0,0 -1,0.45 -1,-0.45", transform, fill: colour, opacity })];
}

function asSvg(drawing, state) {
  drawing.name();
  const { cy, graph: { origin }, size: { width, height } } = drawing;
  const [zoom, shown] = [cy.zoom(), cy.elements().not(".away")];
  const view = shape("svg", { width, height, "text-anchor": "middle" });
  shown.nodes(".tile").forEach((tile) => {
    const { x, y } = tile.renderedPosition();
    const [w, h] = [tile.renderedWidth(), tile.renderedHeight()];
    view.append(shape("rect", { x: x - w / 2, y: y - h / 2, width: w, height: h, fill: "#f4f6f8" }));
    tile.data("title").split("\n").forEach((line, row) => {
      const at = { x, y: y - h / 2 + (11 + 9.6 * row) * zoom };
      view.append(shape("text", { ...at, "font-size": 8 * zoom, "font-weight": "bold" }, line));
    });
  });
  view.append(...shown.edges().toArray().flatMap((edge) => edgeShapes(edge, zoom)));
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
  for (const kind of ["nodes", "edges"]) {
    const used = new Set(shown[kind]().map((one) => one.data("colour")));
    const legend = state[kind].legend.filter(({ colour, members }) => !members || used.has(colour));
    if (!legend.length) continue;
    write(10, state[kind].name, { "font-weight": "bold" });
    for (const { label, colour: fill } of legend) {
      write(26, label.length > 44 ? `${label.slice(0, 43)}…` : label);
      key.push(shape("rect", { x: width + 10, y: y - 9, width: 10, height: 10, fill }));
    }
  }
  if (origin) write(10, origin, { "font-weight": "bold", fill: "#7a4b00" });
  const size = { width: width + 320, height: Math.max(height, y + 10) };
  const viewBox = `0 0 ${size.width} ${size.height}`;
  const svg = shape("svg", { ...size, viewBox, "font-family": "Helvetica, Arial, sans-serif", "font-size": 11.5 });
  svg.append(shape("rect", { ...size, fill: "#fff" }), view, ...key);
  return svg;
}

async function asPng(svg) {
  const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
  await image.decode();
  const size = { width: 3 * image.width, height: 3 * image.height };
  const canvas = Object.assign(document.createElement("canvas"), size);
  canvas.getContext("2d").drawImage(image, 0, 0, size.width, size.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}
