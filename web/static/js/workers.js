// The Workers page brings its machines' readings in an attribute, each time that
// it fetches itself. The node monitor's displays draw them.

import { showLoads, showTable } from "./monitor-displays.js";

/** @import { Load, Table } from "./monitor-types" */

const find = (/** @type {string} */ selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
const root = find("#monitor");

function show() {
  /** @type {{samples: number, loads: Load[], memory: Table, network: Table}} */
  const { samples, loads, memory, network } = JSON.parse(root.dataset.readings ?? "");
  find("#displays").hidden = loads.length === 0;
  showLoads(find(".load-graphs"), loads, true, samples);
  showTable(find("#memory table"), memory, ["allocated"]);
  showTable(find("#network table"), network);
}

new MutationObserver(show).observe(root, { attributeFilter: ["data-readings"] });
show();
