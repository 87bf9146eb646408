// Each table's plain first rows give way to all its rows, in DataTables.
const MOST_LETTERS = 160, MOST_ITEMS = 6; // of a cell that lists names, as in blocks.py

// Missing values come last both ways, and module 2 comes before module 10.
const alphabet = new Intl.Collator("en", { numeric: true });
const inOrder = (sign) => (a, b) =>
  (a === "") - (b === "") || sign * (typeof a === "number" ? (a > b) - (a < b) : alphabet.compare(a, b));
DataTable.type("value", { order: { asc: inOrder(1), desc: inOrder(-1) } });

function featureLink(name, explorer) {
  if (!explorer?.has(name)) return name;
  const onclick = (event) => {
    if (isFramed) event.preventDefault(); // a frame's page may have no address to return to
    explorer.show(name);
  };
  return make("a", { href: `#${explorer.id}`, onclick }, name);
}

function jobLink(folder) {
  const link = make("a", {}, folder);
  link.dataset.beside = `${folder.split("/").map(encodeURIComponent).join("/")}/report.html`;
  linkIfBeside(link);
  return link;
}

function listCell(text, link) {
  const items = itemsOf(text);
  const listed = (some) => some.flatMap((item) => ["; ", link(item)]).slice(1);
  if (text.length <= MOST_LETTERS || items.length <= MOST_ITEMS) return make("span", {}, ...listed(items));
  const onclick = (event) => {
    event.preventDefault();
    cell.replaceChildren(...listed(items));
  };
  const more = make("a", { href: "#", onclick }, `${items.length - MOST_ITEMS} more`);
  const cell = make("span", {}, ...listed(items.slice(0, MOST_ITEMS)), " and ", more);
  return cell;
}

// What makes the content of a column's cells. Only a column that is mostly of features links to them.
function cellMaker(column, explorer, ofJobs) {
  if (column.numeric) return (text) => text;
  if (ofJobs && column.key === "job") return jobLink;
  const items = column.values.flatMap(itemsOf);
  const isOfFeatures = explorer && items.filter(explorer.has).length > items.length / 2;
  const link = (name) => featureLink(name, isOfFeatures ? explorer : null);
  return (text) => (explorer?.has(text) ? link(text) : listCell(text, link));
}

function enliven(root) {
  const { nRows, origin, ofJobs, table: source, ...data } = dataOf(root);
  const columns = data.columns.map(unpack);
  const of = (name) => explorers.find(({ table }) => table === name);
  const explorer = of(source) ?? of("edges") ?? explorers[0];
  const table = root.querySelector("table");
  const nFirst = table.tBodies[0].rows.length;
  table.tBodies[0].replaceChildren();
  root.replaceChildren(table);

  const onclick = () => {
    const rows = grid.rows({ search: "applied", order: "applied" }).indexes().toArray();
    save(`${root.closest("section").id}.csv`, asCsv(columns, rows, origin));
  };
  const lengths = [nFirst, ...[100, 1000].filter((length) => nFirst < length && length < nRows)];
  const grid = new DataTable(table, {
    data: range(nRows).map((row) => ({ row })),
    columns: columns.map((column) => {
      const content = cellMaker(column, explorer, ofJobs);
      return {
        type: "value",
        className: column.numeric ? "number" : "",
        // DataTables reads what it displays and searches as HTML.
        data: ({ row }, use) => (use === "sort" ? column.value(row) : DataTable.util.escapeHtml(column.text(row))),
        createdCell: (cell, _, { row }) => {
          cell.classList.toggle("prose", column.text(row).length > 22);
          cell.replaceChildren(content(column.text(row)));
        },
      };
    }),
    order: [],
    autoWidth: false,
    pageLength: nFirst,
    lengthMenu: [...lengths, { label: "All", value: -1 }],
    layout: {
      topStart: "search",
      topEnd: [nRows > nFirst ? "pageLength" : null, make("button", { className: "saving", onclick }, "Save as CSV")],
      bottomEnd: { paging: { firstLast: false, buttons: 5 } },
    },
    language: {
      search: "", searchPlaceholder: "Search this table", lengthMenu: "Rows _MENU_", zeroRecords: "No row matches.",
      info: "Rows _START_ to _END_ of _TOTAL_", infoEmpty: "No rows", infoFiltered: "that match, of _MAX_",
    },
  });
  table.parentElement.classList.add("scroll");
  root.querySelector("[type=search]").ariaLabel = "Search this table";
}

document.querySelectorAll(".grid").forEach(enliven);
