// Names reach the page through textContent and Cytoscape's canvas only, so they stay text.
const INK = "#23272e";
const make = (tag, properties = {}, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};
const titleHeight = (tile) => 3 + 9.6 * tile.data("title").split("\n").length;

function network(container, { nodes, edges, tiles }) {
  const tileOf = new Map(tiles.flatMap((tile, t) => tile.members.map((i) => [i, t])));
  const elements = [
    ...tiles.map(({ title, box: [left, top, width, height] }, t) => ({
      data: { id: `t${t}`, title: title.join("\n"), width, height },
      position: { x: left + width / 2, y: top + height / 2 },
      classes: "tile", grabbable: false,
    })),
    ...nodes.name.map((name, i) => ({
      data: { id: `n${i}`, i, name, label: nodes.label[i], size: nodes.size[i], colour: INK },
      position: { x: nodes.x[i], y: nodes.y[i] },
      classes: "feature",
    })),
    ...edges.source.map((source, i) => ({
      data: {
        i, source: `n${source}`, target: `n${edges.target[i]}`, width: edges.width[i], colour: INK,
        name: `${nodes.name[source]} – ${nodes.name[edges.target[i]]}`,
      },
      classes: [
        edges.negative[i] ? "negative" : "",
        tileOf.get(source) === tileOf.get(edges.target[i]) ? "" : "between",
      ].join(" "),
    })),
  ];
  const style = {
    ".feature": {
      width: "data(size)", height: "data(size)", "background-color": "data(colour)",
      "border-width": 0.3, "border-color": "#59616d", color: INK, "text-outline-color": "#fff",
    },
    ".named": { label: "data(label)", "z-index": 9 },
    ".tile": {
      shape: "rectangle", width: "data(width)", height: "data(height)", "background-color": "#f4f6f8",
      label: "data(title)", "text-wrap": "wrap", "font-size": 8, "font-weight": "bold", color: INK,
      "text-valign": "top", "line-height": 1.2, events: "no", "z-compound-depth": "bottom",
      "text-margin-y": titleHeight,
    },
    edge: { width: "data(width)", "line-color": "data(colour)", "curve-style": "haystack" },
    ".negative": { "line-style": "dashed", "line-dash-pattern": [3, 1.5] },
    ".between": { opacity: edges.source.length > 200 ? 0.1 : 0.5 },
    "edge.lit": { opacity: 1 },
    ".faded": { opacity: 0.08 },
    ".chosen": { "underlay-color": "#ffd23f", "underlay-opacity": 0.8, "underlay-padding": 2.5, "underlay-shape": "ellipse" },
    ".weak, .away": { display: "none" },
  };
  return cytoscape({
    container, elements, layout: { name: "preset" }, autounselectify: true, maxZoom: 12,
    boxSelectionEnabled: false, userZoomingEnabled: false, textureOnViewport: elements.length > 1500,
    style: Object.entries(style).map(([selector, style]) => ({ selector, style })),
  });
}

// Labels keep their size on screen, and as many are shown as fit without overlapping.
function relabel(cy, candidates) {
  const zoom = cy.zoom();
  const pen = Object.assign(make("canvas").getContext("2d"), { font: "11.5px Helvetica, sans-serif" });
  const discs = candidates
    .map((node) => ({ node, ...node.renderedPosition(), half: (node.data("size") * zoom) / 2 }))
    .filter(({ x, y }) => x > 0 && y > 0 && x < cy.width() && y < cy.height())
    .map((disc) => ({ ...disc, tall: disc.half }));
  const taken = cy.nodes(".tile").not(".away").map((tile) => {
    const { x, y } = tile.renderedPosition();
    const tall = (zoom * titleHeight(tile)) / 2;
    return { x, y: y - tile.renderedHeight() / 2 + tall, half: tile.renderedWidth() / 2, tall };
  });
  let room = discs.length > 150 ? Math.round(cy.width() / 35) : 150; // names must not hide a crowd
  cy.batch(() => {
    cy.nodes(".named").removeClass("named").removeStyle();
    for (const { node, x, y, half: radius } of discs) {
      const half = pen.measureText(node.data("label")).width / 2 + 2;
      if (x < half || x + half > cy.width()) continue;
      const hits = (box) => (other) =>
        Math.abs(other.x - x) < half + other.half && Math.abs(other.y - box.y) < 7 + other.tall;
      const free = [
        { x, y: y + radius + 8, half, tall: 7, side: "bottom" },
        { x, y: y - radius - 8, half, tall: 7, side: "top" },
      ].filter((box) => !taken.some(hits(box)));
      const box = free.find((box) => !discs.some(hits(box))) ?? free[0];
      if (!box) continue;
      node.addClass("named").style({
        "text-valign": box.side, "font-size": 11.5 / zoom, "text-outline-width": 1.5 / zoom,
      });
      taken.push(box);
      if (!--room) break;
    }
  });
}

function explore(root) {
  const part = (name) => root.querySelector(`[data-part=${name}]`);
  const graph = JSON.parse(root.querySelector("script").textContent);
  const cy = network(part("canvas"), graph);
  const edges = cy.edges();
  const nodes = cy.nodes(".feature").sort((a, b) => b.data("size") - a.data("size")); // hubs first
  const sets = { nodes, edges };
  const colouring = (kind) => graph[kind].colourings[part(kind).selectedIndex];
  const facts = (element) =>
    graph[element.isNode() ? "nodes" : "edges"].facts
      .map(([name, cells]) => [name, cells[element.data("i")]])
      .filter(([, cell]) => cell);
  const strongEdges = (around) => around.connectedEdges().not(".weak");
  const withNeighbours = (around) =>
    around.union(strongEdges(around)).union(strongEdges(around).connectedNodes());
  let [chosen, lit] = [cy.collection(), cy.collection()];

  function name() {
    relabel(cy, chosen.nodes().union(nodes).not(".faded, .weak, .away"));
  }

  function light(picked, near = picked) {
    [chosen, lit] = [picked, near];
    cy.batch(() => {
      cy.elements(".faded, .chosen, .lit").removeClass("faded chosen lit");
      if (lit.nonempty()) nodes.union(edges).not(lit.addClass("lit")).addClass("faded");
      chosen.addClass("chosen");
    });
    name();
  }

  function fit(elements = cy.elements().not(".away")) {
    cy.resize();
    cy.nodes(".named").removeClass("named").removeStyle();
    const isWhole = elements.some((element) => element.hasClass("tile"));
    cy.fit(elements, isWhole ? 8 : Math.min(70, cy.width() / 8));
    if (cy.zoom() > 3) zoomTo(3);
  }

  function zoomTo(level) {
    cy.zoom({ level, renderedPosition: { x: cy.width() / 2, y: cy.height() / 2 } });
  }

  function colour() {
    part("legend").replaceChildren();
    for (const [kind, elements] of Object.entries(sets)) {
      const { name, codes, swatches, legend, smooth } = colouring(kind);
      cy.batch(() => elements.forEach((one) => one.data("colour", swatches[codes[one.data("i")]])));
      const entries = legend.map(([label, shade]) => {
        const swatch = make("i", { className: kind });
        swatch.style.background = shade;
        const onclick = () => {
          const alike = elements.filter((one) => one.data("colour") === shade).not(".weak");
          const joined = kind === "nodes" ? alike.edgesWith(alike) : alike.connectedNodes();
          light(cy.collection(), alike.union(joined));
        };
        return make(smooth ? "span" : "button", smooth ? {} : { onclick }, swatch, label);
      });
      if (entries.length) part("legend").append(make("h3", {}, name), ...entries);
    }
  }

  // The slider moves through the edges by rank, so that every part of its range does something.
  const scores = graph.edges.score.toSorted((a, b) => a - b);
  function threshold() {
    const least = scores[part("threshold").value];
    const isWeak = (edge) => graph.edges.score[edge.data("i")] < least;
    const mark = (one, weak) => one.hasClass("weak") === weak || one.toggleClass("weak", weak);
    cy.batch(() => {
      edges.forEach((edge) => void mark(edge, isWeak(edge)));
      nodes.forEach((node) => void mark(node, node.connectedEdges().every(isWeak)));
    });
    const kept = scores.length - scores.indexOf(least);
    part("kept").textContent = `≥ ${Number(least.toPrecision(3))}: ${kept} of ${scores.length} edges`;
    soon();
  }

  function describe(element) {
    const rows = facts(element).map(([name, cell]) => make("div", {}, make("dt", {}, name), make("dd", {}, cell)));
    const button = (label, onclick) => make("button", { onclick }, label);
    const parts = [make("h3", {}, element.data("name"))];
    if (element.isNode()) {
      const strongest = strongEdges(element).sort((a, b) => a.data("i") - b.data("i"));
      parts.push(
        make("p", {}, button("Neighbourhood", () => isolate(element, 1)), button("Two steps", () => isolate(element, 2))),
        ...strongest.map((edge) => {
          const other = edge.connectedNodes().not(element).data("name");
          return button(edge.hasClass("negative") ? `${other} (negative)` : other, () => choose(edge));
        }),
      );
    } else {
      parts.push(...element.connectedNodes().map((node) => button(node.data("name"), () => choose(node))));
    }
    part("details").replaceChildren(...parts, make("dl", {}, ...rows));
    part("details").parentElement.scrollTop = 0;
  }

  function choose(element) {
    light(element, element.isNode() ? withNeighbours(element) : element.union(element.connectedNodes()));
    describe(element);
  }

  function isolate(centre, steps) {
    const first = withNeighbours(centre);
    const near = (steps > 1 ? withNeighbours(first.nodes()) : first).nodes();
    const shown = near.union(near.edgesWith(near));
    cy.batch(() => cy.elements().removeClass("away").not(shown).addClass("away"));
    const ring = (node) => (node.same(centre) ? 3 : first.contains(node) ? 2 : 1);
    const spacing = { minNodeSpacing: 5 * Math.max(...graph.nodes.size), levelWidth: () => 1 };
    near.layout({ name: "concentric", concentric: ring, fit: false, ...spacing }).run();
    if (steps > 1 && near.length < 150) shown.layout({ name: "cose", animate: false, fit: false }).run();
    fit();
    light(centre, shown);
  }

  function clear() {
    part("details").replaceChildren();
    light(cy.collection());
  }

  function showAll() {
    cy.elements(".away").removeClass("away");
    nodes.positions((node) => ({ x: graph.nodes.x[node.data("i")], y: graph.nodes.y[node.data("i")] }));
    part("search").value = part("found").textContent = "";
    fit();
    clear();
  }

  function search() {
    const typed = part("search").value;
    const query = typed.trim().toLowerCase();
    if (!query || nodes.is(".away")) showAll();
    part("search").value = typed;
    if (!query) return;
    const found = nodes.filter((node) => node.data("name").toLowerCase().includes(query)).not(".weak");
    part("found").textContent = `${found.length} of the ${nodes.not(".weak").length} features drawn`;
    part("details").replaceChildren();
    if (found.length === 1) describe(found[0]);
    fit(found.nonempty() ? withNeighbours(found) : undefined);
    light(found, withNeighbours(found));
  }

  function hover({ target, renderedPosition: { x, y } }) {
    const lines = [target.data("name"), ...facts(target).slice(0, 4).map((fact) => fact.join(": "))];
    const tip = part("tip");
    tip.replaceChildren(...lines.map((line) => make("div", {}, line)));
    tip.hidden = false;
    tip.style.left = `${Math.max(0, x > cy.width() / 2 ? x - tip.offsetWidth - 16 : x + 16)}px`;
    tip.style.top = `${Math.min(y + 12, cy.height() - tip.offsetHeight)}px`;
  }

  let pending;
  function soon() {
    clearTimeout(pending);
    pending = setTimeout(name, 80);
  }

  for (const kind in sets) {
    part(kind).append(...graph[kind].colourings.map(({ name }) => make("option", {}, name)));
    part(kind).onchange = colour;
  }
  Object.assign(part("threshold"), { max: scores.length - 1, value: 0, oninput: threshold });
  part("search").oninput = search;
  part("all").onclick = showAll;
  for (const button of root.querySelectorAll("[data-zoom]")) {
    button.onclick = () => zoomTo(cy.zoom() * button.dataset.zoom);
  }
  for (const button of root.querySelectorAll("[data-export]")) {
    button.onclick = () => exportView(button.dataset.export, cy, graph, Object.keys(sets).map(colouring));
  }
  cy.on("tap", ({ target }) => (target === cy ? clear() : choose(target)));
  cy.on("tapstart", () => cy.userZoomingEnabled(true)); // until then, the wheel scrolls the page
  cy.on("mouseover", "node, edge", hover);
  cy.on("mouseout", "node, edge", () => (part("tip").hidden = true));
  part("canvas").onmouseleave = () => {
    part("tip").hidden = true;
    cy.userZoomingEnabled(false);
  };
  cy.on("viewport dragfree", soon);
  addEventListener("resize", () => fit());
  colour();
  threshold();
  fit();
  cy.minZoom(cy.zoom() / 4);
}

document.querySelectorAll(".explorer").forEach(explore);
