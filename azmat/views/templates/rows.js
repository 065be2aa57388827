"use strict";
const body = document.querySelector("tbody");
const rows = [...body.rows];
const texts = new Map(rows.map(row => [row, searchable(row)]));
const byId = id => document.getElementById(id);
const collator = new Intl.Collator(undefined, { numeric: true });

function searchable(row) {
  const copy = row.cloneNode(true);
  copy.querySelectorAll("sup, .number").forEach(part => part.remove());
  return [...copy.querySelectorAll(`.own, .note, ${body.dataset.searched}`)]
    .map(part => part.textContent).join("\n").toLowerCase();
}

function filter() {
  const words = byId("find").value.trim().toLowerCase();
  const kind = byId("show").value, lacked = byId("lacks")?.value;
  const low = byId("low").valueAsNumber, high = byId("high").valueAsNumber;
  for (const row of rows) {
    const value = Number(row.querySelector(".figure").dataset.value);
    row.hidden = !texts.get(row).includes(words)
      || Boolean(kind && !row.dataset.has.split(" ").includes(kind))
      || Boolean(lacked && !row.querySelector(`.part[data-part="${lacked}"]:not(.said)`))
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
  const numeric = keyed.every(key => !isNaN(key.number));
  // Empty cells come last, either way.
  keyed.sort((x, y) => !x.text - !y.text
    || sign * (numeric ? x.number - y.number : collator.compare(x.text, y.text)));
  const sorted = document.createDocumentFragment();
  keyed.forEach(key => sorted.append(key.row));
  body.append(sorted);
}

// What follows is for the page of marks.
const partsOf = row => [...row.querySelectorAll(".part")];

function highlight(row) {
  const parts = partsOf(row);
  for (const stretch of row.querySelectorAll(".response [data-parts]")) {
    const own = stretch.dataset.parts.split(" ").map(index => parts[index]);
    const next = stretch.nextElementSibling?.dataset.parts.split(" ") ?? [];
    const ends = stretch.dataset.parts.split(" ")
      .filter(index => !next.includes(index) && parts[index].classList.contains("said"));
    stretch.dataset.ends = ends.map(index => Number(index) + 1).join(",");
    for (const kind of ["said", "contradicted", "chosen"]) {
      stretch.classList.toggle(kind, own.some(part => part.classList.contains(kind)));
    }
  }
}

function choose(row, part) {
  partsOf(row).forEach(other => other.classList.toggle("chosen", other === part));
  highlight(row);
  for (const shown of [part, row.querySelector(".response .chosen")]) {
    const pane = shown?.closest(".pane");
    if (pane && (shown !== part || document.activeElement === byId("lacks"))) {
      pane.scrollTop = shown.offsetTop - pane.clientHeight / 3;
    }
  }
}

function markOf(row) {
  const boxes = [...row.querySelectorAll(".credit")];
  if (!boxes.length) return row.querySelector(".mark")?.value ?? "";
  return boxes.flatMap((box, index) => box.checked ? [index + 1] : []).join(" ") || "none";
}

function correct({ target }) {
  const row = target.closest("tr");
  if (target.matches(".credit")) {
    target.closest(".part").classList.toggle("said", target.checked);
    choose(row, target.closest(".part"));
  }
  if (!target.matches(".checked")) row.querySelector(".checked").checked = row.dataset.edited = true;
  onbeforeunload = event => event.preventDefault();
  const checked = body.querySelectorAll(".checked:checked").length;
  byId("progress").value = `${checked} of ${rows.length} rows have your mark.`;
}

// Only the marks that she gave or checked go in her column, since only those should teach.
function download() {
  const table = JSON.parse(byId("download").dataset.table), [header, ...records] = table.rows;
  const column = name => header.includes(name) ? header.indexOf(name) : header.push(name) - 1;
  const hers = table.marks ?? column("my_mark"), final = column("azmat_mark");
  rows.forEach((row, index) => {
    const record = records[index], box = row.querySelector(".checked");
    const isAsGiven = box.disabled && !row.dataset.edited;
    if (box.checked && !isAsGiven) record[hers] = markOf(row);
    if (final !== hers) record[final] = isAsGiven ? record[hers] : markOf(row);
  });
  const line = record => header.map((_, at) => `"${(record[at] ?? "").replaceAll('"', '""')}"`);
  const text = "\ufeff" + [header, ...records].map(line).join("\r\n") + "\r\n";
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  link.download = `${document.title.replace(/(-checked)?\.\w+$/, "")}-checked.csv`;
  link.click();
  onbeforeunload = null;
  byId("progress").value = `To teach, mark ${link.download} with --marks "${header[hers]}".`;
}

if (byId("download")) {
  byId("download").addEventListener("click", download);
  body.addEventListener("change", correct);
  body.addEventListener("click", ({ target }) => {
    if (target.closest(".part")) choose(target.closest("tr"), target.closest(".part"));
  });
  rows.forEach(highlight);
  byId("lacks").addEventListener("change", ({ target }) => {
    byId("show").value = "";
    filter();
    rows.forEach(row => choose(row, row.querySelector(`.part[data-part="${target.value}"]`)));
  });
}
for (const event of ["input", "change"]) {
  document.querySelector(".controls").addEventListener(event, filter);
}
for (const button of document.querySelectorAll("th button")) {
  button.addEventListener("click", () => sort(button.parentElement));
}
filter();
