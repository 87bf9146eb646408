// Names reach the page through textContent and Cytoscape's canvas only, so they stay text.
for (const root of document.querySelectorAll(".explorer")) {
  const [canvas, tip, search, status] = [".canvas", ".tip", "input", "output"].map((part) =>
    root.querySelector(part),
  );
  const cy = cytoscape({
    container: canvas,
    elements: JSON.parse(root.querySelector("script").textContent),
    layout: { name: "preset" },
    autounselectify: true,
    maxZoom: 6,
    style: [
      {
        selector: "node",
        style: {
          width: "data(size)", height: "data(size)", "background-color": "data(colour)",
          "border-width": 1, "border-color": "#fff", color: "#23272e",
          "text-valign": "bottom", "text-margin-y": 2, "text-outline-color": "#fff",
        },
      },
      { selector: ".named", style: { label: "data(label)", "z-index": 1 } },
      {
        selector: "edge",
        style: { width: "data(width)", "line-color": "data(colour)", "curve-style": "haystack" },
      },
      { selector: ".faded", style: { opacity: 0.12 } },
      { selector: ".found", style: { "border-width": 3, "border-color": "#23272e" } },
    ],
  });
  const hubsFirst = cy.nodes().sort((a, b) => b.degree() - a.degree());
  let [found, hovered] = [cy.collection(), cy.collection()];

  // Labels keep their size on screen, and as many are shown as fit without overlapping.
  function relabel() {
    const zoom = cy.zoom();
    const taken = [];
    const lit = hubsFirst.not(".faded");
    const named = hovered.nodes().union(found).union(lit).filter((node) => {
      const { x, y: centre } = node.renderedPosition();
      const y = centre + (node.data("size") * zoom) / 2;
      const half = 3.3 * node.data("label").length + 4;
      const inView = x > 0 && y > 0 && x < cy.width() && y < cy.height();
      const clashes = (box) => Math.abs(box.x - x) < box.half + half && Math.abs(box.y - y) < 16;
      return inView && taken.length < 120 && !taken.some(clashes) && taken.push({ x, y, half });
    });
    cy.batch(() => {
      cy.nodes(".named").not(named).removeClass("named");
      named.addClass("named").style({ "font-size": 11.5 / zoom, "text-outline-width": 1.5 / zoom });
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
