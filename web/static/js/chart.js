// <ms-chart src="/api/v1/charts/cpu.json?runs=a,b" link="time"> draws a figure
// with its title and Export menu. Charts with one link zoom together, and the
// page's URL is the only record of the zoom.

import { fetchJSON } from "./api.js";
import { element } from "./chart-dom.js";
import { PanelView } from "./chart-panel.js";

/** @import { Figure, Range } from "./chart-types" */

/** @type {Set<Chart>} */
const charts = new Set();

/** @type {Promise<unknown> | undefined} */
let library;

/** ECharts is a megabyte, so only pages with a chart load it. */
function loadLibrary() {
  return (library ??= new Promise((resolve, reject) => {
    const script = element("script", { src: new URL("../lib/echarts.min.js", import.meta.url).href });
    script.onload = resolve;
    script.onerror = () => {
      library = undefined;
      reject(new Error("The drawing library did not load."));
    };
    document.head.append(script);
  }));
}

const exports = { svg: "SVG, to edit", pdf: "PDF, for a paper", png: "PNG, for slides", csv: "CSV of the data" };

class Chart extends HTMLElement {
  static observedAttributes = ["src"];

  #title = element("h3");
  #hint = element("span", { class: "chart-hint", hidden: "" }, "Drag to zoom");
  #reset = element("button", { type: "button", class: "chart-reset", hidden: "" }, "Reset zoom");
  #retry = element("button", { type: "button", class: "button small" }, "Try again");
  #links = element("div");
  #export = element("summary", {}, "Export");
  #menu = element("details", { class: "chart-export", hidden: "" }, this.#export, this.#links);
  #status = element("p", { class: "chart-status", role: "status" }, "Loading…");
  #body = element("div", { class: "chart-body" });
  #note = element("p", { class: "chart-note" });

  /** @type {PanelView[]} */
  #views = [];
  /** @type {AbortController | undefined} */
  #request;

  constructor() {
    super();
    this.#reset.addEventListener("click", () => {
      this.#zoom(null);
      this.#export.focus();
    });
    this.#retry.addEventListener("click", () => this.#load());
    this.#menu.addEventListener("keydown", (event) => {
      if (event.key !== "Escape") return;
      this.#menu.open = false;
      this.#export.focus();
    });
    this.#links.addEventListener("click", () => {
      this.#menu.open = false;
      this.#export.focus();
    });
  }

  connectedCallback() {
    charts.add(this);
    this.role = "figure";
    const header = element("header", {}, this.#title, this.#hint, this.#reset, this.#menu);
    this.replaceChildren(header, this.#status, this.#body, this.#note);
    this.#load();
  }

  disconnectedCallback() {
    charts.delete(this);
    this.#request?.abort();
    for (const view of this.#views.splice(0)) view.dispose();
  }

  attributeChangedCallback() {
    if (charts.has(this)) this.#load();
  }

  redraw() {
    for (const view of this.#views) view.draw();
  }

  /** @param {EventTarget | null} target what the user has turned to */
  closeMenu(target) {
    if (!(target instanceof Node && this.#menu.contains(target))) this.#menu.open = false;
  }

  get #source() {
    return new URL(this.getAttribute("src") ?? "", location.href);
  }

  /** The parameter of the page's URL that holds this chart's zoom. */
  get #zoomKey() {
    return `zoom-${this.getAttribute("link") ?? this.#source.pathname.replace(/^.*\/|\.json$/g, "")}`;
  }

  /** @returns {Range | null} */
  get #range() {
    const [from, to] = (new URLSearchParams(location.search).get(this.#zoomKey) ?? "").split("_").map(Number);
    return from >= 0 && to > from && Number.isFinite(to) ? [from, to] : null;
  }

  /** @param {Range | null} range */
  #zoom(range) {
    const page = new URL(location.href);
    if (range) {
      // Keep about a thousandth of the range, and nothing finer than the clock.
      const decimals = Math.min(Math.max(3 - Math.floor(Math.log10(range[1] - range[0])), 0), 6);
      const [from, to] = range.map((t) => Number(Math.max(t, 0).toFixed(decimals)));
      if (to <= from) return;
      page.searchParams.set(this.#zoomKey, `${from}_${to}`);
    } else {
      page.searchParams.delete(this.#zoomKey);
    }
    history.replaceState(history.state, "", page.href.replaceAll("%2C", ","));
    for (const chart of charts) if (chart.#zoomKey === this.#zoomKey) chart.#load();
  }

  async #load() {
    this.#request?.abort();
    const { signal } = (this.#request = new AbortController());
    const [url, range] = [this.#source, this.#range];
    if (range) {
      url.searchParams.set("from", String(range[0]));
      url.searchParams.set("to", String(range[1]));
    }
    this.ariaBusy = "true";
    let figure;
    let failed = false;
    try {
      [figure] = await Promise.all([fetchJSON(url, signal), loadLibrary()]);
    } catch (error) {
      const empty = `The chart could not be loaded. ${error instanceof Error ? error.message : error}`;
      figure = { title: this.#title.textContent ?? "", note: "", empty, panels: [] };
      failed = true;
    }
    if (signal.aborted) return;
    this.ariaBusy = "false";
    this.#show(figure, url, range !== null);
    if (failed) this.#status.append(this.#retry);
  }

  /**
   * @param {Figure} figure
   * @param {URL} url where it came from
   * @param {boolean} zoomed
   */
  #show({ title, note, empty, panels }, url, zoomed) {
    this.ariaLabel = this.#title.textContent = title;
    this.#status.textContent = empty;
    this.#note.textContent = note;
    const zoomable = panels.some((panel) => panel.x.zoom);
    this.#hint.hidden = zoomed || !zoomable;
    this.#reset.hidden = !zoomed || (!zoomable && panels.length > 0);
    this.#menu.hidden = panels.length === 0;
    this.#export.ariaLabel = `Export ${title}`;
    const customize = element("button", { type: "button", "aria-haspopup": "dialog" }, "Customize…");
    customize.addEventListener("click", async () => (await import("./chart-export.js")).openExport(url, title));
    this.#links.replaceChildren(
      ...Object.entries(exports).map(([format, label]) =>
        element("a", { href: url.pathname.replace(/json$/, format) + url.search, download: "" }, label),
      ),
      customize,
    );

    for (const view of this.#views.splice(panels.length)) view.dispose();
    panels.forEach((panel, i) => {
      if (!this.#views[i]) {
        this.#views[i] = new PanelView(panel, (range) => this.#zoom(range));
        this.#body.append(this.#views[i].root);
      }
      this.#views[i].show(panel, title);
    });
  }
}

customElements.define("ms-chart", Chart);

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => charts.forEach((chart) => chart.redraw()));

for (const type of ["pointerdown", "focusin"]) {
  document.addEventListener(type, (event) => charts.forEach((chart) => chart.closeMenu(event.target)));
}
