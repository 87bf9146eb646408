// What an explorer's state means. Features and edges are numbers: their places in the graph's lists.
//   least   the lowest score that is shown
//   around  null, or {node, steps} to show only that neighbourhood
//   query   the text in the search box
//   focus   null, {node}, {edge}, or {kind, group} for a tile or an entry of the legend
//   nodes, edges   the colouring of each
function viewOf(graph, { least, around, query, focus }) {
  const { source, target, score } = graph.edges;
  const endsOf = (edges) => edges.flatMap((edge) => [source[edge], target[edge]]);
  const touching = (nodes, edges) => edges.filter((edge) => nodes.has(source[edge]) || nodes.has(target[edge]));
  const within = (nodes, edges) => edges.filter((edge) => nodes.has(source[edge]) && nodes.has(target[edge]));

  const strong = range(score.length).filter((edge) => score[edge] >= least);
  const rings = around ? [new Set([around.node])] : [];
  for (let step = 0; step < around?.steps; step++) {
    rings.push(new Set([...rings[step], ...endsOf(touching(rings[step], strong))]));
  }
  const shown = around ? within(rings.at(-1), strong) : strong;

  const matches = query ? graph.search(query).matches : [];
  const group = new Set(focus?.group?.members);
  let [nodes, edges] = [[], shown]; // those that are picked out
  if (focus?.node !== undefined) {
    nodes = [focus.node];
    edges = focus.node === around?.node ? shown : touching(new Set(nodes), shown);
  } else if (focus?.edge !== undefined) {
    edges = shown.filter((edge) => edge === focus.edge);
  } else if (focus?.kind === "edges") {
    edges = shown.filter((edge) => group.has(edge));
  } else if (focus) {
    [nodes, edges] = [[...group], within(group, shown)];
  } else if (query) {
    [nodes, edges] = [matches, touching(new Set(matches), shown)];
  }
  return {
    strong, rings, matches, edges,
    isPicked: Boolean(focus || query),
    chosen: new Set(focus?.group ? [] : nodes),
    shown: { nodes: new Set([...nodes, ...(rings[0] ?? []), ...endsOf(shown)]), edges: new Set(shown) },
    lit: { nodes: new Set([...nodes, ...endsOf(edges)]), edges: new Set(edges) },
  };
}

// Gives a function from typed text to the features that match, and the one that it names, if any.
function searcher({ name: names, columns }) {
  const plain = (text) => String(text).trim().toLowerCase().replace(/^hmdb0+/, "hmdb"); // which has two lengths
  const partsOf = (text) => String(text).split(/[;|]/).map(plain);
  const ids = columns.filter(({ key, numeric }) => !numeric || /id$|pubchem|chebi|entrez/i.test(key));
  let words; // of each feature, made at the first search
  return (typed) => {
    words ??= names.map((name, node) => [name, ...ids.map(({ value }) => value(node))].flatMap(partsOf));
    const query = plain(typed);
    const matches = range(names.length).filter((node) => plain(names[node]).includes(query) || words[node].includes(query));
    const closest = [
      matches.filter((node) => names[node] === typed),
      matches.filter((node) => plain(names[node]) === query),
      matches.filter((node) => words[node].includes(query)),
      matches,
    ].find((some) => some.length);
    return { matches, named: closest?.length === 1 ? closest[0] : undefined };
  };
}

// A feature of several pathways takes the colour of the one that is chosen.
function colourOf(state, view, kind, i) {
  const { codes, swatches, legend } = state[kind];
  const group = state.focus?.group;
  return legend.includes(group) && view.lit[kind].has(i) ? group.colour : swatches[codes[i]];
}
