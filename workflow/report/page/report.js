const MAX_PRINTED_COLUMNS = 9;
const compareText = new Intl.Collator("en", { numeric: true }).compare;
const parseNumber = (text) => Number(text.replace("inf", "Infinity"));
const compareNumbers = (a, b) => parseNumber(a) - parseNumber(b) || 0;

// Empty cells go last in both directions.
function sortTable(heading) {
  const body = heading.closest("table").tBodies[0];
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  const compare = heading.classList.contains("number") ? compareNumbers : compareText;
  const rows = [...body.rows].map((row) => [row.cells[heading.cellIndex].textContent, row]);
  rows.sort(([a], [b]) => (a === "") - (b === "") || sign * compare(a, b));
  body.append(...rows.map(([, row]) => row));
  for (const cell of heading.parentElement.cells) cell.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
}

function enlargeFigure(image) {
  const viewer = document.querySelector("#viewer");
  viewer.querySelector("div").replaceChildren(Object.assign(new Image(), { src: image.src, alt: image.alt }));
  viewer.showModal();
}

function saveFigure(button) {
  const href = button.closest("figure").querySelector("img").src;
  Object.assign(document.createElement("a"), { href, download: button.dataset.fileName }).click();
}

function toggleAllDetails(button) {
  const open = button.textContent === "Unfold all";
  for (const details of document.querySelectorAll("section > details")) details.open = open;
  button.textContent = open ? "Fold all" : "Unfold all";
}

function unfoldTarget(link) {
  const target = document.getElementById(link.hash.slice(1));
  if (target instanceof HTMLDetailsElement) target.open = true;
}

// Prints a wide table as several narrower ones, each of which repeats the leading columns of names.
function splitWideTables() {
  for (const table of document.querySelectorAll("details[open] > .scroll > table")) {
    const headings = [...table.rows[0].cells];
    if (headings.length <= MAX_PRINTED_COLUMNS) continue;
    const firstNumberIndex = headings.findIndex((heading) => heading.classList.contains("number"));
    const keyCount = Math.min(3, Math.max(1, firstNumberIndex));
    const partCount = Math.ceil((headings.length - keyCount) / (MAX_PRINTED_COLUMNS - keyCount));
    const partWidth = Math.ceil((headings.length - keyCount) / partCount);
    for (let start = keyCount; start < headings.length; start += partWidth) {
      const part = table.cloneNode(true);
      part.classList.add("part");
      for (const row of part.rows) {
        const cells = [...row.cells];
        row.replaceChildren(...cells.slice(0, keyCount), ...cells.slice(start, start + partWidth));
      }
      table.before(part);
    }
    table.hidden = true;
  }
}

function restoreWideTables() {
  for (const part of document.querySelectorAll("table.part")) part.remove();
  for (const table of document.querySelectorAll("table[hidden]")) table.hidden = false;
}

const clickHandlers = {
  "table.sortable th": sortTable,
  "button.enlarge": (button) => enlargeFigure(button.querySelector("img")),
  "button.save": saveFigure,
  "#unfold": toggleAllDetails,
  "#viewer": (viewer) => viewer.close(),
  'a[href^="#"]': unfoldTarget,
};
addEventListener("click", (event) => {
  for (const [selector, handleClick] of Object.entries(clickHandlers)) {
    const element = event.target.closest(selector);
    if (element) handleClick(element);
  }
});
addEventListener("beforeprint", () => {
  restoreWideTables();
  splitWideTables();
});
addEventListener("afterprint", restoreWideTables);
