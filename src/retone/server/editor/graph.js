// Draws the graph: radio buttons, laid out as a tree that leads to neutral, over arrows.

import { byId, element } from "./dom.js";

const FAMILIES = ["anger", "disgust", "fear", "sadness", "surprise", "joy"];
const ROW_HEIGHT = 36;
// Across, in columns: a button fills this much of one, and neutral's bar takes this much.
const BUTTON = 0.84;
const BAR = 0.26;

export function drawGraph({ edges, paths, families }, choose) {
  const calmer = (name) => (edges[name]?.length ? edges[name] : paths[name].slice(0, 1));
  const depths = { neutral: 0 };
  const depth = (name) => (depths[name] ??= 1 + Math.max(...calmer(name).map(depth)));
  const names = Object.keys(families).sort(
    (a, b) => FAMILIES.indexOf(families[a]) - FAMILIES.indexOf(families[b]),
  );

  const rows = {};
  let rowCount = 0;
  function place(name) {
    const hotter = names.filter((other) => paths[other][0] === name).map(place);
    return (rows[name] = hotter.length ? (hotter[0] + hotter.at(-1)) / 2 : rowCount++);
  }
  place("neutral");

  const columns = Math.max(...names.map(depth));
  const percent = (across) => (100 * across) / (columns + BAR);
  const left = (name) => percent(columns - depth(name));
  const middle = (name) => (rows[name] + 0.5) * ROW_HEIGHT;

  const arrows = svg("svg", {
    viewBox: `0 0 100 ${rowCount * ROW_HEIGHT}`,
    preserveAspectRatio: "none",
    "aria-hidden": true,
  });
  for (const name of names) {
    for (const next of calmer(name)) {
      const [x1, y1, x2] = [left(name) + percent(BUTTON), middle(name), left(next) - 0.4];
      const y2 = next === "neutral" ? y1 : middle(next);
      const bend = (x1 + x2) / 2 - 0.6;
      const skips = next !== "neutral" && depth(name) - depth(next) > 1;
      const under = y2 + ROW_HEIGHT / 2; // between two rows, clear of the buttons
      const d = skips
        ? `M${x1} ${y1}C${x1 + 3} ${y1} ${x1} ${under} ${x1 + 8} ${under}H${x2 - 6}q4 0 7 -10`
        : `M${x1} ${y1}C${bend} ${y1} ${bend} ${y2} ${x2 - 1} ${y2}h1m-1-3l1 3l-1 3`;
      const preferred = next === paths[name][0];
      arrows.append(svg("path", { d, class: preferred ? "" : "other", "data-from": name }));
    }
  }

  function node(name) {
    const radio = element("input", { type: "radio", name: "target", value: name });
    radio.onchange = () => choose(name);
    const className = `tint ${families[name] ?? "neutral"}`;
    const label = element("label", { className }, radio, element("span", {}, name));
    label.style.left = `${left(name)}%`;
    label.style.width = `${percent(name === "neutral" ? BAR : BUTTON)}%`;
    if (name !== "neutral") label.style.top = `${middle(name)}px`;
    return label;
  }

  byId("graph").style.height = `${rowCount * ROW_HEIGHT}px`;
  byId("graph").replaceChildren(arrows, ...Object.keys(rows).map(node));
}

/** `path` runs from the message's emotion down to neutral. */
export function markGraph(path, target) {
  for (const radio of byId("graph").querySelectorAll("input")) {
    radio.checked = radio.value === target;
    radio.parentNode.classList.toggle("here", radio.value === path[0]);
  }
  for (const arrow of byId("graph").querySelectorAll("path:not(.other)")) {
    arrow.classList.toggle("walked", path.includes(arrow.dataset.from));
  }
}

function svg(tag, attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}
