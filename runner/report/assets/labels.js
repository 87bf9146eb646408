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
