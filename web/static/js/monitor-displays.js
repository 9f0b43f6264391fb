// Load graphs and tables of machines, drawn from plain data. Each morphs into its
// next state, so nothing flickers and selected text stays selected.

/* global Idiomorph */
import { element, shape } from "./chart-dom.js";

/** @import { Load, Table } from "./monitor-types" */

/** @type {(host: Element, children: Element[]) => void} */
const morph = (host, children) => void Idiomorph.morph(host, children, { morphStyle: "innerHTML" });

/** @type {(value: number) => string} */
const figure = (value) => value.toFixed(value < 10 ? 2 : value < 100 ? 1 : 0);

/** @type {(load: Load) => number} */
const peak = (load) => Math.max(...load.in_use, ...load.averages.flat());

/**
 * A shared scale reaches the largest capacity; an independent one, the graph's own peak.
 * @param {Element} host
 * @param {Load[]} loads
 * @param {boolean} shared
 * @param {number} [samples] how many fill a graph, if some have fewer so far
 */
export function showLoads(host, loads, shared, samples) {
  const top = Math.max(...loads.map((load) => Math.max(load.cores, peak(load))));
  morph(host, loads.map((load) => loadGraph(load, (shared ? top : peak(load)) || 1, samples ?? load.in_use.length)));
}

/** @type {(load: Load, top: number, width: number) => Element} */
function loadGraph({ name, state, cores, in_use: inUse, averages }, top, width) {
  const [first, last] = [inUse.length - width, inUse.length - 1];
  const y = (/** @type {number} */ value) => (100 - (100 * value) / top).toFixed(1);
  const now = averages.map((samples) => figure(samples[last]));
  const label = `${name}: load averages ${now.join(", ")}; ${inUse[last]} of ${cores} cores in use`;
  const svg = shape("svg", { viewBox: `${first} -30 ${width - 1} 132`, preserveAspectRatio: "none", role: "img", "aria-label": label });
  svg.append(
    shape("path", { class: "in-use", d: `M0 100${inUse.map((value, x) => `V${y(value)}H${x}`).join("")}V100Z` }),
    shape("path", { class: "capacity", d: cores <= top ? `M${first} ${y(cores)}H${last}` : "" }),
    ...averages.map((samples, i) => shape("path", { class: `load-${i}`, d: `M${samples.map((value, x) => `${x} ${y(value)}`).join("L")}` })),
  );
  const readings = now.map((text, i) => element("span", { class: `load-${i}` }, text));
  const caption = element("figcaption", {}, element("strong", {}, name), ...readings);
  const scale = element("small", {}, state || `0 to ${Number(figure(top))}`);
  return element("figure", { class: state ? "load-graph ailing" : "load-graph", title: label }, caption, svg, scale);
}

/**
 * @param {Element} host a table
 * @param {Table} table
 * @param {string[]} hidden the keys of the columns to leave out
 */
export function showTable(host, { columns, rows, total }, hidden = []) {
  /** @type {(texts: string[], head?: boolean) => Element} */
  const row = (texts, head) => {
    const cells = columns.flatMap(({ key, number }, i) => {
      if (i > 0 && hidden.includes(key)) return [];
      const kind = { class: number ? "number" : "" };
      return head || i === 0 ? element("th", { ...kind, scope: head ? "col" : "row" }, texts[i]) : element("td", kind, texts[i]);
    });
    return element("tr", {}, ...cells);
  };
  morph(host, [
    element("thead", {}, row(columns.map(({ title }) => title), true)),
    element("tbody", {}, ...rows.map((texts) => row(texts))),
    element("tfoot", {}, ...(total ? [row(total)] : [])),
  ]);
}

/**
 * Offers a box to tick for each column but the first, unless the host has them already.
 * @param {Element} host
 * @param {Table} table
 * @param {string[]} hidden
 * @param {(hidden: string[]) => void} onChange
 */
export function offerColumns(host, { columns }, hidden, onChange) {
  if (host.hasChildNodes()) return;
  host.append(...columns.slice(1).map(({ key, title }) => tickBox(key, title, !hidden.includes(key))));
  host.addEventListener("change", () => onChange([...host.querySelectorAll("input")].filter((box) => !box.checked).map((box) => box.value)));
}

/** @type {(value: string, label: string, ticked: boolean) => Element} */
export function tickBox(value, label, ticked) {
  return element("label", {}, element("input", { type: "checkbox", value, ...(ticked && { checked: "" }) }), ` ${label}`);
}
