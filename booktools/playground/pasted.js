// Reads numbers as people paste them: a column from a spreadsheet, or a row.

/* exported Refusal, readNumbers */

const MOST_VALUES = 100000;
const MOST_CHARACTERS = 40 * MOST_VALUES;
const MAGNITUDES = [1e-100, 1e12]; // within these the figures keep their digits

// A number with each decimal mark. The other mark, or a space, may group its digits in threes.
const spelling = (mark, other) =>
  new RegExp(`^[-+−–]?(?=${mark}?\\d)(\\d*|[1-9]\\d{0,2}([${other}\\s'’])\\d{3}(\\2\\d{3})*)(${mark}\\d*)?(e[-+−–]?\\d+)?$`, "i");
const SPELLINGS = { ".": spelling("\\.", ","), ",": spelling(",", ".") };
const OTHER_MARK = { ".": ",", ",": "." };
const MISSING = /^(na|n\/a|n\.?v\.?t\.?|nan|null|none|inf|infinity|true|false|waar|onwaar|err:\d+)$/i;

// `message` is the name of a text, and `fields` fill it in.
class Refusal extends Error {
  constructor(message, fields = {}) {
    super(message);
    this.fields = fields;
  }
}

// Without the empty cells around it, a closing comma, and quotes.
function tidy(text) {
  if (!/[\s;"]|,$/.test(text)) return text;
  const [filled] = text.match(/[^\s;](.*[^\s;])?/s) ?? [""];
  return filled.replace(/,$/, "").replace(/^"([^"]*)"$/, "$1").trim();
}

const marksOf = (text) => [".", ","].filter((mark) => SPELLINGS[mark].test(text));

function numberIn(text, mark) {
  const plain = text.replaceAll(OTHER_MARK[mark], "").replace(",", ".");
  return Number(plain) || Number(plain.replace(/[\s'’]/g, "").replace(/[−–]/g, "-"));
}

function cellsOfRow({ value, line }) {
  const row = value.replace(/^\[(.*)\]$/, "$1").trim();
  let texts = row.split(/[\t;]/.test(row) ? /[\t;]/ : /,\s+| +/);
  if (texts.length === 1 && !marksOf(row).length && /^[-−+\d.,e]+$/i.test(row)) texts = row.split(",");
  // One number or several? As in 120,135,150 and 1 000.
  else if (/^[+-]?\d+(,\d{3}){2,}$/.test(row)) throw new Refusal("several", { value, line });
  if (texts.length > 1 && texts.some((text) => /^0\d\d/.test(text))) throw new Refusal("several", { value, line });
  return texts.map((text) => ({ value: tidy(text), line })).filter((cell) => cell.value);
}

function cellsOfColumn(lines, heading) {
  // A space or a comma is taken to be inside a number, unless it divides every line. The last of
  // several rows may be short.
  const dividesAll = (mark) => lines.slice(0, Math.max(2, lines.length - 1)).every(({ value }) => value.includes(mark));
  const isTable = dividesAll(" ") || (/\S,\S/.test(heading) && dividesAll(","));
  const wide = lines.find(({ value }) => isTable || /[\t;]/.test(value));
  if (wide) throw new Refusal("columns", wide);
  return lines;
}

// The marks that the cells show to be decimal: 1,5 and 1.234.567 both speak for the comma.
function evidence(cells) {
  const shown = { decimal: new Set(), grouping: new Set() };
  for (const { value, marks } of cells) {
    if (marks.length !== 1) continue;
    if (value.includes(marks[0])) shown.decimal.add(marks[0]);
    if (value.includes(OTHER_MARK[marks[0]])) shown.grouping.add(OTHER_MARK[marks[0]]);
  }
  return shown;
}

// {values, heading, isChosen}. A value such as 1,250 is read as the other values show, or else with
// `chosenMark` as the decimal mark. Whatever is not plainly a supported number throws a Refusal.
function readNumbers(pasted, supports = () => true, chosenMark = "") {
  if (pasted.length > MOST_CHARACTERS) throw new Refusal("many", { most: MOST_VALUES });
  const lines = pasted
    .replace(/\p{Cf}/gu, "")
    .split(/\r\n|[\r\n\u2028]/)
    .map((text, k) => ({ value: tidy(text), line: k + 1 }))
    .filter(({ value }) => value);
  const isHeading = ({ value }) => /^[([]?\p{L}/u.test(value) && !MISSING.test(value);
  const heading = lines.length > 1 && isHeading(lines[0]) ? lines.shift().value : "";
  const isRow = lines.length === 1 && !/[\t;]|\S,\S/.test(heading);
  const cells = isRow ? cellsOfRow(lines[0]) : cellsOfColumn(lines, heading);
  if (cells.length > MOST_VALUES) throw new Refusal("many", { most: MOST_VALUES });
  for (const cell of cells) {
    cell.marks = marksOf(cell.value);
    if (!cell.marks.length) throw new Refusal("unreadable", cell);
  }

  const { decimal, grouping } = evidence(cells);
  let isChosen = false;
  function markOf(cell) {
    const own = cell.value.match(/[.,]/)?.[0];
    if (cell.marks.length === 1 || !own) return cell.marks[0];
    if (decimal.has(own) !== grouping.has(own)) return decimal.has(own) ? own : OTHER_MARK[own];
    isChosen = true;
    if (!chosenMark) throw new Refusal("ambiguous", cell);
    return chosenMark;
  }
  const values = cells.map((cell) => {
    const value = numberIn(cell.value, markOf(cell));
    const isZero = value === 0 && !/^[^e]*[1-9]/i.test(cell.value);
    if (!isZero && !(Math.abs(value) >= MAGNITUDES[0] && Math.abs(value) <= MAGNITUDES[1])) throw new Refusal("extreme", cell);
    if (!supports(value)) throw new Refusal("unsupported", { ...cell, isChosen });
    return value;
  });
  return { values, heading, isChosen };
}
