// An explorer's view in Cytoscape.js, and the part of it that is on screen.
const INK = "#23272e";
const titleHeight = (tile) => 3 + 9.6 * tile.data("title").split("\n").length;

function network(container, graph) {
  const { nodes, edges, tiles } = graph;
  const tileOf = new Map(tiles.flatMap((tile, t) => tile.members.map((i) => [i, t])));
  const elements = [
    ...tiles.map(({ title, box: [left, top, width, height] }, t) => ({
      data: { id: `t${t}`, title: title.join("\n"), width, height },
      position: { x: left + width / 2, y: top + height / 2 },
      classes: "tile", grabbable: false,
    })),
    ...nodes.label.map((label, i) => ({
      data: { id: `n${i}`, i, name: nodes.name[i], label, size: nodes.size[i], colour: INK },
      position: { x: nodes.x[i], y: nodes.y[i] },
      classes: "feature",
    })),
    ...edges.source.map((source, i) => ({
      data: {
        i, source: `n${source}`, target: `n${edges.target[i]}`, width: edges.width[i], colour: INK,
        name: edgeName(graph, i),
      },
      classes: [
        edges.negative[i] ? "negative" : "",
        edges.directed[i] ? "directed" : "",
        tileOf.get(source) === tileOf.get(edges.target[i]) ? "" : "between",
      ].join(" "),
    })),
  ];
  const smallest = Math.min(...nodes.size);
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
    edge: {
      width: "data(width)", "line-color": "data(colour)", "target-arrow-color": "data(colour)",
      // Haystacks are quicker, but have no heads, and lie on each other where two share their ends.
      "curve-style": edges.directed.includes(1) ? "bezier" : "haystack", "control-point-step-size": 2 * smallest,
    },
    ".directed": { "target-arrow-shape": "triangle", "arrow-scale": smallest / 16 },
    ".negative": { "line-style": "dashed", "line-dash-pattern": [3, 1.5] },
    ".between": { opacity: edges.source.length > 200 ? 0.1 : 0.5 },
    "edge.lit": { opacity: 1 },
    ".faded": { opacity: 0.08 },
    ".chosen": { "underlay-color": "#ffd23f", "underlay-opacity": 0.8, "underlay-padding": 2.5, "underlay-shape": "ellipse" },
    ".away": { display: "none" },
  };
  return cytoscape({
    container, elements, layout: { name: "preset" }, autounselectify: true, maxZoom: 12,
    boxSelectionEnabled: false, userZoomingEnabled: false, textureOnViewport: elements.length > 1500,
    style: Object.entries(style).map(([selector, style]) => ({ selector, style })),
  });
}

class Drawing {
  constructor(container, graph) {
    this.graph = graph;
    this.cy = network(container, graph);
    this.nodes = this.cy.nodes(".feature").sort((a, b) => b.data("size") - a.data("size")); // hubs first
    this.edges = this.cy.edges();
    this.arranged = "";
    this.size = { width: this.cy.width(), height: this.cy.height() };
    this.cy.on("viewport dragfree", () => this.nameSoon());
    new ResizeObserver(() => this.keepView(container)).observe(container);
  }

  show(state, view) {
    const mark = (one, name, is) => one.hasClass(name) === is || one.toggleClass(name, is);
    this.cy.batch(() => {
      this.cy.nodes(".tile").toggleClass("away", Boolean(state.around));
      for (const kind of ["nodes", "edges"]) {
        for (const one of this[kind]) {
          const i = one.data("i");
          const colour = colourOf(state, view, kind, i);
          if (one.data("colour") !== colour) one.data("colour", colour);
          mark(one, "away", !view.shown[kind].has(i));
          mark(one, "lit", view.isPicked && view.lit[kind].has(i));
          mark(one, "faded", view.isPicked && !view.lit[kind].has(i));
          mark(one, "chosen", kind === "nodes" ? view.chosen.has(i) : state.focus?.edge === i);
        }
      }
    });
    this.arrange(view.rings);
    this.nameSoon();
  }

  // A neighbourhood is laid out by itself, and again whenever its features change.
  arrange(rings) {
    const wanted = rings.map((ring) => [...ring]).join(" ");
    if (wanted === this.arranged) return;
    this.arranged = wanted;
    const { x, y, size } = this.graph.nodes;
    if (rings.length) {
      const shown = this.cy.elements().not(".away");
      const concentric = (node) => rings.filter((ring) => ring.has(node.data("i"))).length;
      const spacing = { minNodeSpacing: 5 * Math.max(...size), levelWidth: () => 1 };
      shown.nodes().layout({ name: "concentric", concentric, fit: false, ...spacing }).run();
      if (rings.length > 2 && rings[2].size < 150) shown.layout({ name: "cose", animate: false, fit: false }).run();
    } else {
      this.nodes.positions((node) => ({ x: x[node.data("i")], y: y[node.data("i")] }));
    }
    this.fit();
  }

  // To what is picked out, or else to all that is shown.
  fit() {
    const { cy } = this;
    cy.nodes(".named").removeClass("named").removeStyle();
    const lit = cy.nodes(".lit");
    const elements = lit.nonempty() ? lit : cy.nodes().not(".away");
    cy.fit(elements, elements.is(".tile") ? 8 : Math.min(70, cy.width() / 8));
    if (cy.zoom() > 3) this.zoomBy(3 / cy.zoom());
    this.nameSoon();
  }

  zoomBy(factor) {
    const { cy } = this;
    cy.zoom({ level: cy.zoom() * factor, renderedPosition: { x: cy.width() / 2, y: cy.height() / 2 } });
  }

  // The same point stays in the middle, and the drawing grows or shrinks with its frame.
  keepView({ clientWidth: width, clientHeight: height }) {
    if (!width) return; // while it is printed
    const scale = (size) => Math.min(size.width, 1.4 * size.height);
    const before = this.size;
    this.size = { width, height };
    this.cy.resize().panBy({ x: (width - before.width) / 2, y: (height - before.height) / 2 });
    this.zoomBy(scale(this.size) / scale(before));
  }

  name() {
    relabel(this.cy, this.nodes.filter(".chosen").union(this.nodes).not(".faded, .away"));
  }

  nameSoon() {
    clearTimeout(this.pending);
    this.pending = setTimeout(() => this.name(), 80);
  }
}
