"use strict";
const body = document.querySelector("tbody");
const rows = [...body.rows];
const texts = new Map(rows.map(row => [row, searchable(row)]));
const byId = id => document.getElementById(id);
const collator = new Intl.Collator(undefined, { numeric: true });

function searchable(row) {
  const copy = row.cloneNode(true);
  copy.querySelectorAll("sup, dt, .number").forEach(part => part.remove());
  return [...copy.querySelectorAll(".own, dd, p")].map(it => it.textContent).join("\n").toLowerCase();
}

function filter() {
  const words = byId("find").value.trim().toLowerCase();
  const kind = byId("show")?.value;
  const low = byId("low").valueAsNumber, high = byId("high").valueAsNumber;
  for (const row of rows) {
    const value = Number(row.querySelector(".figure").dataset.value);
    row.hidden = !texts.get(row).includes(words)
      || Boolean(kind && !row.dataset.has.split(" ").includes(kind))
      || (!isNaN(low) && !(value >= low))
      || (!isNaN(high) && !(value <= high));
  }
  byId("count").value = `${rows.filter(row => !row.hidden).length} of ${rows.length} rows`;
}

function sort(heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  document.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const keyed = rows.map(row => {
    const cell = row.cells[heading.cellIndex];
    const text = (cell.dataset.value ?? cell.textContent).trim();
    return { row, text, number: Number(text.replace(",", ".")) };
  });
  const numeric = keyed.every(it => !isNaN(it.number));
  // Empty cells come last, either way.
  keyed.sort((x, y) => !x.text - !y.text
    || sign * (numeric ? x.number - y.number : collator.compare(x.text, y.text)));
  const sorted = document.createDocumentFragment();
  keyed.forEach(it => sorted.append(it.row));
  body.append(sorted);
}

document.querySelector(".controls").addEventListener("input", filter);
for (const button of document.querySelectorAll("th button")) {
  button.addEventListener("click", () => sort(button.parentElement));
}
filter();
