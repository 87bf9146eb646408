// An explorer's view in words: the counts, the details of what is chosen, and the legend.
const MOST_LISTED = 200; // of a search's matches

function edgeName({ nodes, edges }, edge) {
  return `${nodes.name[edges.source[edge]]} ${edges.directed[edge] ? "→" : "–"} ${nodes.name[edges.target[edge]]}`;
}

function factsOf({ columns, facts }, row) {
  const inOrder = facts.map((key) => columns.find((column) => column.key === key));
  return inOrder.map(({ name, text }) => [name, text(row)]).filter(([, text]) => text);
}

function countsOf({ edges }, state, view) {
  const drawn = edges.score.length;
  let text = `${view.strong.length.toLocaleString("en")} of ${counted(drawn, "edge")}`;
  if (edges.scored) text = `Score ≥ ${Number(state.least.toPrecision(3))}: ${text}`;
  if (edges.total > drawn) text += `, the first of ${edges.total.toLocaleString("en")}`;
  if (!view.isPicked && !state.around) return `${text}.`;
  return `${text}. Chosen: ${counted(view.lit.nodes.size, "feature")} and ${counted(view.edges.length, "edge")}.`;
}

function detailsOf(graph, state, view, act) {
  const { nodes, edges } = graph;
  const { node, edge } = state.focus ?? {};
  const button = (label, onclick) => make("button", { onclick }, label);
  const toNode = (other) => button(nodes.name[other], () => act.choose({ node: other }));
  const facts = (table, row) =>
    make("dl", {}, ...factsOf(table, row).map(([name, text]) => make("div", {}, make("dt", {}, name), make("dd", {}, text))));

  function toNeighbour(own) {
    const isOutgoing = edges.source[own] === node;
    const way = edges.directed[own] ? (isOutgoing ? "to " : "from ") : "";
    const other = nodes.name[(isOutgoing ? edges.target : edges.source)[own]];
    const link = button(`${way}${other}${edges.negative[own] ? " (negative)" : ""}`, () => act.choose({ edge: own }));
    return Object.assign(link, { className: "neighbour" });
  }

  const parts = [];
  if (node !== undefined) {
    const own = view.edges.filter((one) => edges.source[one] === node || edges.target[one] === node);
    const total = nodes.nEdges[node];
    const summary = own.length < total ? `${own.length} of its ${counted(total, "edge")} shown.` : `${counted(total, "edge")}.`;
    parts.push(make("h3", {}, nodes.name[node]), make("p", {}, total ? summary : "It has no edges."));
    if (own.length) {
      parts.push(make("p", {}, button("Neighbourhood", () => act.isolate(node, 1)), button("Two steps", () => act.isolate(node, 2))));
    }
    parts.push(...own.map(toNeighbour), facts(nodes, node));
  } else if (edge !== undefined) {
    parts.push(make("h3", {}, edgeName(graph, edge)));
    if (!view.edges.length) parts.push(make("p", {}, "It is hidden at this score."));
    parts.push(toNode(edges.source[edge]), toNode(edges.target[edge]), facts(edges, edge));
  }
  const others = view.matches.filter((match) => match !== node);
  if (others.length || (state.query && !state.focus)) {
    const cut = others.length > MOST_LISTED ? `, of which the first ${MOST_LISTED}` : "";
    parts.push(make("h3", {}, `Found: ${counted(others.length, state.focus ? "other feature" : "feature")}${cut}`));
    parts.push(...others.slice(0, MOST_LISTED).map(toNode));
  }
  return parts;
}

// Each entry of the legend that has members is a button, which carries it as `group`.
function legendOf(state, act) {
  return ["nodes", "edges"].flatMap((kind) => {
    const { name, legend } = state[kind];
    const entries = legend.map((group) => {
      const swatch = make("i", { className: kind, style: `background: ${group.colour}` });
      if (!group.members) return make("span", {}, swatch, group.label);
      return make("button", { group, onclick: () => act.toggle(kind, group) }, swatch, group.label);
    });
    return entries.length ? [make("h3", {}, name), ...entries] : [];
  });
}
