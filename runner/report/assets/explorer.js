// Controls only change the state, which view.js describes. All that is shown or saved follows from it.
function explore(root) {
  const part = (name) => root.querySelector(`[data-part=${name}]`);
  const graph = dataOf(root);
  const { nodes, edges } = graph;
  for (const table of [nodes, edges]) table.columns = table.columns.map(unpack);
  graph.search = searcher(nodes);
  root.hidden = false;
  const drawing = new Drawing(part("canvas"), graph);
  const { cy } = drawing;

  // The slider moves through the edges by rank, so that every part of its range does something.
  const scores = edges.score.toSorted((a, b) => a - b);
  const UNPICKED = { focus: null, query: "" };
  let [state, view] = [{}, null];

  function update(changes) {
    state = { ...state, ...changes };
    view = viewOf(graph, state);
    drawing.show(state, view);
    if (part("search").value.trim() !== state.query) part("search").value = state.query;
    part("counts").textContent = countsOf(graph, state, view);
    part("details").replaceChildren(...detailsOf(graph, state, view, act));
    if (changes.nodes || changes.edges) part("legend").replaceChildren(...legendOf(state, act));
    for (const entry of part("legend").querySelectorAll("button")) entry.ariaPressed = entry.group === state.focus?.group;
    if (changes.focus && !changes.focus.group) part("details").parentElement.scrollTop = 0;
  }

  function goTo(changes) {
    update({ ...UNPICKED, around: null, ...changes });
    drawing.fit();
  }

  const act = {
    choose(focus) {
      if (view.matches.includes(focus.node)) goTo({ focus, query: state.query });
      else update({ focus, query: "" });
    },
    isolate: (node, steps) => goTo({ focus: { node }, around: { node, steps } }),
    toggle: (kind, group) => goTo(group === state.focus?.group ? {} : { focus: { kind, group } }),
  };

  function search() {
    const query = part("search").value.trim();
    const node = query ? graph.search(query).named : undefined;
    goTo({ query, focus: node === undefined ? null : { node } });
  }

  function tap({ target, position: { x, y } }) {
    if (target !== cy) return act.choose({ [target.isNode() ? "node" : "edge"]: target.data("i") });
    if (state.focus?.group) return goTo({});
    if (view.isPicked || state.around) return update(UNPICKED);
    const tile = graph.tiles.find(({ box: [left, top, width, height] }) =>
      x > left && x < left + width && y > top && y < top + height);
    if (tile) act.toggle("nodes", tile);
  }

  function hover({ target, renderedPosition: { x, y } }) {
    const facts = factsOf(target.isNode() ? nodes : edges, target.data("i")).slice(0, 4);
    const lines = [target.data("name"), ...facts.map((fact) => fact.join(": "))];
    const tip = part("tip");
    tip.replaceChildren(...lines.map((line) => make("div", {}, line)));
    tip.hidden = false;
    tip.style.left = `${Math.max(0, x > cy.width() / 2 ? x - tip.offsetWidth - 16 : x + 16)}px`;
    tip.style.top = `${Math.min(y + 12, cy.height() - tip.offsetHeight)}px`;
  }

  async function exportAs(format) {
    const name = `${graph.table}_view.${format}`;
    if (format === "csv") return save(name, asCsv(edges.columns, view.edges, graph.origin));
    const svg = new XMLSerializer().serializeToString(asSvg(drawing, state));
    save(name, format === "png" ? await asPng(svg) : svg);
  }

  for (const kind of ["nodes", "edges"]) {
    part(kind).append(...graph[kind].colourings.map(({ name }) => make("option", {}, name)));
    part(kind).onchange = () => update({ [kind]: graph[kind].colourings[part(kind).selectedIndex] });
  }
  Object.assign(part("threshold"), { max: scores.length - 1, value: 0 });
  part("threshold").oninput = () => update({ least: scores[part("threshold").value] });
  part("search").oninput = search;
  part("all").onclick = () => goTo({});
  for (const button of root.querySelectorAll("[data-zoom]")) button.onclick = () => drawing.zoomBy(button.dataset.zoom);
  for (const button of root.querySelectorAll("[data-export]")) button.onclick = () => exportAs(button.dataset.export);
  cy.on("tap", tap);
  cy.on("tapstart", () => cy.userZoomingEnabled(true)); // until then, the wheel scrolls the page
  cy.on("mouseover", "node, edge", hover);
  cy.on("mouseout", "node, edge", () => (part("tip").hidden = true));
  part("canvas").onmouseleave = () => {
    part("tip").hidden = true;
    cy.userZoomingEnabled(false);
  };
  // A canvas would be cut off at the paper's edge.
  addEventListener("beforeprint", () => part("printed").replaceChildren(asSvg(drawing, state)));

  goTo({ least: scores[0], nodes: nodes.colourings[0], edges: edges.colourings[0] });
  cy.minZoom(cy.zoom() / 8);

  const numbers = new Map(nodes.name.map((name, node) => [name, node]));
  const section = root.closest("section");
  explorers.push({
    id: section.id,
    table: graph.table,
    has: (name) => numbers.has(name),
    show(name) {
      goTo({ focus: { node: numbers.get(name) } });
      section.scrollIntoView();
    },
  });
}

document.querySelectorAll(".explorer").forEach(explore);
