// Names reach the page only through textContent, never as markup.
"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en");
const sum = (values) => values.reduce((a, b) => a + b, 0);
const EMPTY = "#f3f3f3";
const MAX_RESULTS = 200;
const total = sum(data.hits);
const listed = sum(data.names.map((names) => names.length));
let selected = null;

function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function svgElement(tag, parent) {
  return parent.appendChild(document.createElementNS(byId("map").namespaceURI, tag));
}

function outline(unit) {
  const [x, y] = data.positions[unit];
  return data.corners.map(([dx, dy]) => `${x + dx},${y + dy}`).join(" ");
}

function describe(unit) {
  const parts = [`${data.noun}: ${number(data.hits[unit])}`];
  for (const [key, label] of [["cluster", "cluster"], ["class", "commonest class"]]) {
    const group = data[key]?.ofUnits[unit] ?? -1;
    if (group >= 0) parts.push(`${label}: ${data[key].names[group]}`);
  }
  return parts.join(" · ");
}

const cells = data.positions.map((_, unit) => {
  const cell = svgElement("polygon", byId("map"));
  cell.setAttribute("points", outline(unit));
  cell.dataset.unit = unit;
  cell.addEventListener("click", () => select(unit));
  svgElement("title", cell).textContent = `Unit ${unit} · ${describe(unit)}`;
  return cell;
});
const selection = svgElement("polygon", byId("map"));
selection.id = "selection";

function highlight(isShown) {
  cells.forEach((cell, unit) => cell.classList.toggle("dim", !isShown(unit)));
}

function colourByGroups(groups) {
  cells.forEach((cell, unit) => cell.setAttribute("fill", groups.colours[groups.ofUnits[unit]] ?? EMPTY));
  const buttons = groups.names.map((name, group) => {
    const button = element("button", `${name} (${number(groups.sizes[group])})`);
    const swatch = element("span", "", "swatch");
    swatch.style.background = groups.colours[group];
    button.prepend(swatch);
    button.title = "Show only this one";
    button.addEventListener("click", () => {
      const isOn = button.ariaPressed !== "true";
      for (const other of buttons) other.ariaPressed = String(isOn && other === button);
      highlight((unit) => !isOn || groups.ofUnits[unit] === group);
    });
    return button;
  });
  byId("legend").replaceChildren(...buttons);
}

function colourByValues(mode) {
  const isHits = mode === "hits";
  const ramp = data.ramps[mode];
  const values = data[mode].filter((value) => !isHits || value > 0);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const scale = isHits ? Math.log : (value) => value;
  cells.forEach((cell, unit) => {
    const share = (scale(data[mode][unit]) - scale(least)) / (scale(most) - scale(least) || 1);
    cell.setAttribute("fill", ramp[Math.round(share * (ramp.length - 1))] ?? EMPTY);
  });
  const bar = element("span", "", "ramp");
  bar.style.background = `linear-gradient(to right, ${ramp})`;
  const meaning = isHits ? `${data.noun} in a unit, on a log scale` : "distance to neighbouring units";
  const label = isHits ? number : String;
  byId("legend").replaceChildren(label(least), bar, label(most), element("span", meaning, "note"));
}

function setMode(mode) {
  for (const button of byId("modes").children) button.ariaPressed = String(button.dataset.mode === mode);
  if (mode in data.ramps) colourByValues(mode);
  else colourByGroups(data[mode]);
  search();
}

function select(unit) {
  selected = unit;
  selection.setAttribute("points", outline(unit));
  const names = data.names[unit];
  const parts = [element("h2", `Unit ${unit}`), element("p", describe(unit))];
  if (data.trees?.[unit]) {
    const [name, tree] = data.trees[unit];
    parts.push(element("h3", `Typical tree: ${name}`), element("pre", tree));
  }
  if (names.length < data.hits[unit]) {
    const cut = `The list is cut short: ${number(names.length)} of ${number(data.hits[unit])} are shown.`;
    parts.push(element("p", cut, "note"));
  }
  const list = element("ul");
  names.forEach((name, at) => {
    const row = list.appendChild(element("li"));
    row.append(element("span", name, "name"));
    if (data.class) row.append(element("span", data.class.names[data.itemClasses[unit][at]], "note"));
  });
  byId("details").replaceChildren(...parts, list);
}

function search() {
  const query = byId("search").value.trim().toLowerCase();
  const found = [];
  if (query) {
    data.names.forEach((names, unit) => {
      for (const name of names) if (name.toLowerCase().includes(query)) found.push([name, unit]);
    });
  }
  found.sort((a, b) => a[0].length - b[0].length);
  const units = new Set(found.map(([, unit]) => unit));
  highlight((unit) => !query || units.has(unit));
  if (!query) return byId("results").replaceChildren();
  const list = element("ul");
  for (const [name, unit] of found.slice(0, MAX_RESULTS)) {
    const button = element("button", name);
    button.addEventListener("click", () => select(unit));
    list.appendChild(element("li")).append(button, element("span", `unit ${unit}`, "note"));
  }
  let note = `${number(found.length)} found`;
  if (listed < total) note += ` among the ${number(listed)} of ${number(total)} that this page lists`;
  if (found.length > MAX_RESULTS) note += `; the first ${MAX_RESULTS} are shown`;
  byId("results").replaceChildren(element("p", note, "note"), list);
}

function moveSelection(event) {
  const columns = data.shape[1];
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
  if (step === undefined) return;
  event.preventDefault();
  const unit = selected === null ? 0 : selected + step;
  if (unit in cells) select(unit);
}

const [width, height] = [0, 1].map((axis) => Math.max(...data.positions.map((place) => place[axis])));
byId("map").setAttribute("viewBox", `-0.7 -0.7 ${width + 1.4} ${height + 1.4}`);
byId("map").addEventListener("keydown", moveSelection);
byId("summary").textContent =
  `${number(total)} ${data.noun} on ${data.shape.join(" × ")} units` +
  (listed < total ? `. Long lists are cut short: this page lists ${number(listed)}.` : "");
for (const button of byId("modes").children) {
  button.hidden = !data[button.dataset.mode];
  button.addEventListener("click", () => setMode(button.dataset.mode));
}
byId("search").addEventListener("input", search);
byId("search").addEventListener("keydown", (event) => {
  if (event.key === "Enter") byId("results").querySelector("button")?.click();
});
setMode(data.class ? "class" : "cluster");
