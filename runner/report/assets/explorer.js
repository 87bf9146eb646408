// Names reach the page through textContent and Cytoscape's canvas only, so they stay text.
for (const root of document.querySelectorAll(".explorer")) {
  const [canvas, tip, search, status] = [".canvas", ".tip", "input", "output"].map((part) =>
    root.querySelector(part),
  );
  let shrink = 1; // zooming in moves nodes apart rather than enlarging them
  const size = (node) => node.data("size") * shrink;
  const cy = cytoscape({
    container: canvas,
    elements: JSON.parse(root.querySelector("script").textContent),
    layout: { name: "preset" },
    autounselectify: true,
    maxZoom: 8,
    style: [
      {
        selector: "node",
        style: {
          width: size, height: size, "background-color": "data(colour)",
          "border-width": () => shrink, "border-color": "#fff", color: "#23272e",
          "text-outline-color": "#fff",
        },
      },
      { selector: ".named", style: { label: "data(label)" } },
      {
        selector: "edge",
        style: {
          width: (edge) => edge.data("width") * shrink,
          "line-color": "data(colour)", "curve-style": "haystack",
        },
      },
      { selector: ".novel", style: { "line-style": "dashed" } },
      { selector: ".faded", style: { opacity: 0.12 } },
      { selector: ".found", style: { "border-width": () => 3.5 * shrink, "border-color": "#23272e" } },
    ],
  });
  const hubsFirst = cy.nodes().sort((a, b) => b.degree() - a.degree());
  let [found, hovered] = [cy.collection(), cy.collection()];

  // Labels keep their size on screen, and as many are shown as fit without overlapping.
  function relabel() {
    const zoom = cy.zoom();
    const wanted = Math.min(1, 0.6 / zoom);
    if (shrink !== wanted) {
      shrink = wanted;
      cy.style().update();
    }
    const shown = hovered.nodes().union(found).union(hubsFirst.not(".faded"));
    const discs = shown
      .map((node) => ({ node, ...node.renderedPosition(), r: (size(node) * zoom) / 2 }))
      .filter(({ x, y }) => x > 0 && y > 0 && x < cy.width() && y < cy.height());
    const most = discs.length > 150 ? 25 : 150; // among many, names would hide the network
    const taken = [];
    cy.batch(() => {
      cy.nodes(".named").removeClass("named").removeStyle();
      for (const { node, x, y, r } of discs) {
        const half = 3.4 * node.data("label").length + 2;
        const hits = (box) => (other) =>
          Math.abs(other.x - x) < half + (other.half ?? other.r) &&
          Math.abs(other.y - box.y) < 6 + (other.r ?? 8);
        const free = [
          { x, y: y + r + 8, half, side: "bottom" },
          { x, y: y - r - 8, half, side: "top" },
        ].filter((box) => !taken.some(hits(box)));
        // Only the first few names may cover other nodes.
        const box = free.find((box) => !discs.some(hits(box))) ?? (taken.length < 8 && free[0]);
        if (!box) continue;
        node.addClass("named").style({
          "text-valign": box.side,
          "font-size": 11.5 / zoom,
          "text-outline-width": 1.5 / zoom,
          "z-index": most - taken.length,
        });
        if (taken.push(box) === most) break;
      }
    });
  }

  function light() {
    const focus = hovered.nonempty() ? hovered : found;
    const near = focus.isEdge() ? focus.union(focus.connectedNodes()) : focus.closedNeighborhood();
    cy.batch(() => {
      cy.elements().removeClass("faded found");
      if (focus.nonempty()) cy.elements().not(near).addClass("faded");
      found.addClass("found");
    });
    relabel();
  }

  function fit() {
    cy.fit(found.nonempty() ? found.closedNeighborhood() : cy.elements(), 45);
    if (cy.zoom() > 2) zoomTo(2);
  }

  function zoomTo(level) {
    cy.zoom({ level, renderedPosition: { x: cy.width() / 2, y: cy.height() / 2 } });
  }

  search.addEventListener("input", () => {
    const query = search.value.trim().toLowerCase();
    found = hubsFirst.filter((node) => query && node.data("name").toLowerCase().includes(query));
    status.textContent = query ? `${found.length} of the ${hubsFirst.length} features drawn` : "";
    fit();
    light();
  });
  for (const button of root.querySelectorAll("[data-zoom]")) {
    button.addEventListener("click", () => zoomTo(cy.zoom() * button.dataset.zoom));
  }
  root.querySelector("[data-fit]").addEventListener("click", fit);

  cy.on("mouseover tap", "node, edge", ({ target, renderedPosition: { x, y } }) => {
    const lines = [target.data("name"), ...target.data("facts")].map((textContent) =>
      Object.assign(document.createElement("div"), { textContent }),
    );
    tip.replaceChildren(...lines);
    tip.hidden = false;
    tip.style.left = `${x > cy.width() / 2 ? x - tip.offsetWidth - 16 : x + 16}px`;
    tip.style.top = `${canvas.offsetTop + Math.min(y + 12, cy.height() - tip.offsetHeight)}px`;
    hovered = target;
    light();
  });
  function leave() {
    tip.hidden = true;
    hovered = cy.collection();
    light();
  }
  cy.on("mouseout", "node, edge", leave);
  canvas.addEventListener("mouseleave", leave);

  let pending;
  cy.on("viewport dragfree", () => {
    clearTimeout(pending);
    pending = setTimeout(relabel, 60);
  });
  fit();
  cy.minZoom(cy.zoom() / 3);
  relabel();
}
