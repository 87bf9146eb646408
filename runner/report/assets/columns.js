// The columns that columns.py packs. A missing value is "".
function unpack({ key, name, numeric, isP, values, codes, shown }) {
  if (numeric) values = values.map((value) => (value === null ? "" : Number(value)));
  const at = (row) => (codes ? codes[row] : row);
  const value = (row) => values[at(row)] ?? "";
  const text = (row) => shown?.[at(row)] ?? pretty(value(row), isP);
  return { key, name, numeric, values, value, text };
}

// As `cell` in wording.py does for the rest of the page.
const wholeNumber = new Intl.NumberFormat("en", { maximumFractionDigits: 0, roundingMode: "halfEven" });
function pretty(value, isP) {
  if (typeof value !== "number") return value;
  const size = Math.abs(value);
  if (isP && value >= 0 && value < 1e-300) return "< 1e-300";
  if (size < 1e9 && (Number.isInteger(value) || size >= 99.95)) return wholeNumber.format(value);
  if (size >= 1e-4 && size < 1e9) return value.toPrecision(3);
  return value.toExponential(2).replace(/(e[+-])(\d)$/, "$10$2");
}

// The names in a cell that lists several. One name may have a semicolon within brackets.
const itemsOf = (text) => text.split(/; (?![^(]*\))/);

// As in nia's own files, an apostrophe keeps a spreadsheet from running a name as a formula.
function csvCell(value) {
  if (typeof value === "number" || value === "") return value;
  return `"${value.replace(/^(?='*(?:[=@\t\r]|[+-](?![\d.]*$)))/, "'").replaceAll('"', '""')}"`;
}

function asCsv(columns, rows, origin) {
  if (origin) columns = [...columns, { key: "data_origin", value: () => origin }];
  const lines = [columns.map(({ key }) => key), ...rows.map((row) => columns.map(({ value }) => value(row)))];
  return lines.map((cells) => `${cells.map(csvCell).join(",")}\n`).join("");
}
