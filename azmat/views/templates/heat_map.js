"use strict";
const byId = id => document.getElementById(id);
const { low, high, levels, entries, orders } = JSON.parse(byId("data").textContent);
const isSquare = byId("data").dataset.square === "true";
const [height, width] = entries.map(side => side.length);
const bytes = atob(levels);
const [frame, map, cursor] = ["frame", "map", "cursor"].map(byId);
const strips = [byId("down"), byId("across")];
const NONE = 0xffff, GREY = [190, 190, 190];
const RAMP = [[255, 255, 240], [199, 233, 180], [65, 182, 196], [34, 94, 168], [8, 29, 88]];
// In pixels: the least cell that can have a label, and the largest.
const LABELLED = 11, LARGEST = 36;
let order = orders;
let chosen = null; // a row and a column, by their places in the lists
let isHeld = false; // by a click, a key or a search; the pointer then leaves it be
let hits = [], hit = 0; // each sentence found, as its side and its place

function share(row, column) {
  const at = 2 * (row * width + column);
  const level = bytes.charCodeAt(at) + 256 * bytes.charCodeAt(at + 1);
  return level === NONE ? NaN : level / (NONE - 1);
}

const palette = Array.from({ length: 256 }, (_, shade) => {
  const place = shade / 256 * (RAMP.length - 1), stop = Math.floor(place);
  return RAMP[stop].map((from, at) => from + (RAMP[stop + 1][at] - from) * (place - stop));
});

function paint(canvas, shareAt) {
  const image = new ImageData(canvas.width, canvas.height);
  image.data.fill(255);
  for (let y = 0, at = 0; y < image.height; y++) {
    for (let x = 0; x < image.width; x++, at += 4) {
      image.data.set(palette[Math.round(255 * shareAt(y, x))] ?? GREY, at);
    }
  }
  canvas.getContext("2d").putImageData(image, 0, 0);
}

function draw() {
  order = byId("order").value === "given" ? entries.map(side => [...side.keys()]) : orders;
  Object.assign(map, { width, height });
  paint(map, (y, x) => share(order[0][y], order[1][x]));
  strips.forEach((strip, side) => strip.replaceChildren(...order[side].map(at => {
    const [label, text] = entries[side][at];
    const textContent = `${label}\u2002${text.slice(0, 100)}`;
    return Object.assign(document.createElement("div"), { textContent });
  })));
  resize();
}

function resize() {
  const box = frame.getBoundingClientRect();
  const margins = [Math.min(box.height / 5, 130), Math.min(box.width / 3, 260)];
  const fitting = ([top, left]) =>
    Math.min((box.height - top - 4) / height, (box.width - left - 4) / width, LARGEST);
  const least = fitting(margins) >= LABELLED ? fitting(margins) : Math.min(fitting([0, 0]), LABELLED - 1);
  const zoomed = least * (LARGEST / least) ** byId("zoom").value;
  // Whole pixels keep the labels in line with their cells.
  const cell = zoomed >= LABELLED ? Math.floor(zoomed) : zoomed;
  const [top, left] = cell >= LABELLED ? margins : [0, 0];
  const middle = [
    (frame.scrollLeft + box.width / 2) / frame.scrollWidth,
    (frame.scrollTop + box.height / 2) / frame.scrollHeight,
  ];
  for (const [name, size] of Object.entries({ cell, top, left })) {
    frame.style.setProperty(`--${name}`, `${size}px`);
  }
  strips.forEach(strip => strip.style.contentVisibility = top ? "" : "hidden");
  Object.assign(map.style, { width: `${cell * width}px`, height: `${cell * height}px` });
  frame.scrollTo(middle[0] * frame.scrollWidth - box.width / 2, middle[1] * frame.scrollHeight - box.height / 2);
  if (chosen) choose(...places(), "center");
}

const places = () => chosen.map((at, side) => order[side].indexOf(at));

function choose(y, x, scroll) {
  const place = [y, x].map((at, side) => Math.max(0, Math.min(at, order[side].length - 1)));
  chosen = place.map((at, side) => order[side][at]);
  const score = low + (high - low) * share(...chosen);
  byId("score").value = isNaN(score) ? "No score" : score.toFixed(2);
  byId("hint").hidden = true;
  document.querySelectorAll(".chosen").forEach(label => label.classList.remove("chosen"));
  [byId("row"), byId("column")].forEach((line, side) => {
    const [label, ...rest] = entries[side][chosen[side]];
    [`${side ? "Column" : "Row"} ${label}`, ...rest].forEach((text, at) => line.children[at].textContent = text);
    line.hidden = false;
    strips[side].children[place[side]].classList.add("chosen");
  });
  Object.assign(cursor.style, { top: `${100 * place[0] / height}%`, left: `${100 * place[1] / width}%` });
  cursor.hidden = false;
  if (scroll) cursor.scrollIntoView({ block: scroll, inline: scroll });
}

function hold(held) {
  isHeld = held;
  cursor.classList.toggle("held", held);
  byId("held").hidden = !held;
}

function point(event) {
  const box = map.getBoundingClientRect();
  choose(
    Math.floor((event.clientY - box.top) / box.height * height),
    Math.floor((event.clientX - box.left) / box.width * width),
  );
}

function click(event) {
  const before = String(chosen);
  point(event);
  hold(!isHeld || String(chosen) !== before);
}

function step(event) {
  const move = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  if (!move) return;
  event.preventDefault();
  choose(...(chosen ? places().map((at, side) => at + move[side]) : [0, 0]), "nearest");
  hold(true);
}

function find() {
  const words = byId("find").value.trim().toLowerCase();
  const holds = ([label, text]) => words && `${label} ${text}`.toLowerCase().includes(words);
  hits = (isSquare ? [0] : [0, 1]).flatMap(side =>
    order[side].filter(at => holds(entries[side][at])).map(at => [side, at]));
  byId("found").value = words && "Nothing found";
  byId("find").setCustomValidity(hits.length ? "" : byId("found").value);
  byId("previous").disabled = byId("next").disabled = hits.length < 2;
  show(0);
}

// A sentence that was found, with its best partner.
function show(number) {
  if (!hits.length) return;
  hit = (number + hits.length) % hits.length;
  byId("found").value = `${hit + 1} of ${hits.length}`;
  const [side, found] = hits[hit];
  const pairs = order[1 - side].map(other => side ? [other, found] : [found, other]);
  const worth = ([row, column]) => isSquare && row === column ? -1 : share(row, column) || 0;
  chosen = pairs.reduce((best, pair) => worth(pair) > worth(best) ? pair : best);
  choose(...places(), "center");
  hold(true);
}

map.addEventListener("pointermove", event => isHeld || event.pointerType === "touch" || point(event));
map.addEventListener("click", click);
addEventListener("keydown", event => event.key === "Escape" && hold(false));
frame.addEventListener("keydown", step);
byId("order").addEventListener("input", draw);
byId("zoom").addEventListener("input", resize);
byId("find").addEventListener("input", find);
byId("find").addEventListener("keydown", event => event.key === "Enter" && show(hit + (event.shiftKey ? -1 : 1)));
byId("previous").addEventListener("click", () => show(hit - 1));
byId("next").addEventListener("click", () => show(hit + 1));
addEventListener("resize", resize);
paint(byId("scale"), (_, x) => x / 255);
draw();
