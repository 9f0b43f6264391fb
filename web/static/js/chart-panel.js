// One panel of a chart: its legend, its plot, and what the pointer does there.

import { element, swatch } from "./chart-dom.js";
import { frameOf, optionOf, themeOf } from "./chart-option.js";

/** @import { Panel, Range, Style } from "./chart-types" */

/** How near, in pixels, the pointer must come to a shape; a shorter drag is a click. */
const reach = 5;

/** How long, in milliseconds, a click waits to see whether it is half of a double click. */
const doubleClick = 250;

export class PanelView {
  #legend = element("ul", { class: "chart-legend" });
  #canvas = element("div", { class: "chart-canvas" });
  #cursor = element("div", { class: "chart-cursor", hidden: "" });
  #tip = element("div", { class: "chart-tip", hidden: "" });
  #plot = element("div", { class: "chart-plot", role: "img" }, this.#canvas, this.#cursor, this.#tip);
  root = element("div", {}, this.#legend, this.#plot);

  #panel;
  #onZoom;
  #frame = { left: 0, top: 0, width: 1, height: 1 };
  #resizes = new ResizeObserver(() => this.draw());
  /** @type {import("echarts").ECharts | undefined} */
  #chart;
  /** @type {number | undefined} where a drag began */
  #anchor;
  /** The timer of a click that is about to pick a job. */
  #picking = 0;

  /**
   * @param {Panel} panel
   * @param {(range: Range | null) => void} onZoom
   */
  constructor(panel, onZoom) {
    this.#panel = panel;
    this.#onZoom = onZoom;
    this.#plot.addEventListener("pointerdown", (event) => this.#press(event));
    this.#plot.addEventListener("pointermove", (event) => this.#move(event));
    this.#plot.addEventListener("pointerup", (event) => this.#release(event));
    this.#plot.addEventListener("pointercancel", () => this.#rest());
    this.#plot.addEventListener("pointerleave", (event) => event.pointerType === "touch" || this.#rest());
    this.#plot.addEventListener("blur", () => this.#rest());
    this.#plot.addEventListener("dblclick", () => {
      clearTimeout(this.#picking);
      if (this.#panel.x.zoom) onZoom(null);
    });
    this.#plot.addEventListener("keydown", (event) => this.#key(event));
    this.#resizes.observe(this.#plot);
  }

  /**
   * @param {Panel} panel
   * @param {string} title of the figure
   */
  show(panel, title) {
    this.#panel = panel;
    const legend = panel.legend ?? [];
    const axes = [panel.y.title, panel.x.title].filter(Boolean).join(" against ");
    const captions = panel.option.series.flatMap((s) => (s.type === "custom" && s.id === "texts" ? s.data.map((d) => d[2]) : []));
    const rows = panel.y.title ? [] : panel.y.labels;
    const keys = panel.x.zoom ? "Plus and minus zoom, arrows move, and 0 resets" : "";
    const values = captions.map((caption, i) => `${rows[i] ?? ""} ${caption}`);
    this.#plot.ariaLabel = [title, axes, ...values, keys].filter(Boolean).join(". ");
    this.#plot.tabIndex = panel.x.zoom ? 0 : -1;
    this.#plot.classList.toggle("zoomable", panel.x.zoom);
    this.#plot.style.height = `${panel.height}px`;
    this.#legend.replaceChildren(...legend.map((style) => this.#entry(style)));
    this.#rest();
    this.draw();
  }

  /** @param {string} [focus] the one run to draw */
  draw(focus) {
    const [width, height] = [this.#plot.clientWidth, this.#panel.height];
    if (width === 0) return;
    const theme = themeOf(this.root);
    this.#frame = frameOf(this.#panel, width, theme);
    // A page's styles can mark a time on the plot with these.
    const { min, max } = this.#panel.option.xAxis[0];
    for (const [side, pixels] of Object.entries(this.#frame)) this.#plot.style.setProperty(`--plot-${side}`, `${pixels}px`);
    for (const [end, x] of Object.entries({ min, max })) this.#plot.style.setProperty(`--x-${end}`, String(x));
    this.#chart ??= window.echarts.init(this.#canvas, null, { width, height });
    this.#chart.clear(); // otherwise blocks inherit the labels of those that they replace
    if (this.#chart.getWidth() !== width || this.#chart.getHeight() !== height) this.#chart.resize({ width, height });
    this.#chart.setOption(optionOf(this.#panel, this.#frame, theme, focus));
  }

  dispose() {
    this.#resizes.disconnect();
    this.#chart?.dispose();
    this.root.remove();
  }

  /** @param {Style} style */
  #entry(style) {
    const entry = element("li", {}, swatch(style), element("span", {}, style.label));
    if (style.detail) entry.append(element("span", { class: "chart-detail" }, style.detail));
    if (this.#panel.option.series.some((series) => series.name === style.label)) {
      entry.addEventListener("pointerenter", () => this.draw(style.label));
      entry.addEventListener("pointerleave", () => this.draw());
    }
    return entry;
  }

  /**
   * Returns the pointer's pixel, kept between the plot's sides.
   * @param {PointerEvent} event
   */
  #pixel(event) {
    const box = this.#plot.getBoundingClientRect();
    const { left, width } = this.#frame;
    return { x: Math.min(Math.max(event.clientX - box.left, left), left + width), y: event.clientY - box.top };
  }

  /** @param {number} pixel */
  #xAt(pixel) {
    const { min, max } = this.#panel.option.xAxis[0];
    return min + ((max - min) * (pixel - this.#frame.left)) / this.#frame.width;
  }

  /** @param {number} pixel */
  #yAt(pixel) {
    const { min, max } = this.#panel.option.yAxis[0];
    return max - ((max - min) * (pixel - this.#frame.top)) / this.#frame.height;
  }

  /** @param {PointerEvent} event */
  #press(event) {
    clearTimeout(this.#picking);
    this.#move(event);
    if (!this.#panel.x.zoom || event.button !== 0) return;
    this.#anchor = this.#pixel(event).x;
    this.#plot.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  #release(event) {
    const [from, to] = [this.#anchor, this.#pixel(event).x];
    this.#anchor = undefined;
    if (from === undefined) return;
    if (Math.abs(to - from) >= reach) return this.#onZoom([this.#xAt(Math.min(from, to)), this.#xAt(Math.max(from, to))]);
    this.root.dispatchEvent(new CustomEvent("ms-seek", { bubbles: true, detail: this.#xAt(to) }));
    this.#pick(to, this.#pixel(event).y);
  }

  /**
   * Raises ms-pick for the job at a pixel, and opens its page unless a listener prevents that.
   * @param {number} x
   * @param {number} y
   */
  #pick(x, y) {
    const [run, { job, task } = {}] = [this.#panel.run, this.#shapeAt(x, y)];
    if (!run || !job) return;
    const event = new CustomEvent("ms-pick", { bubbles: true, cancelable: true, detail: { run, job: Number(job), task } });
    this.#picking = window.setTimeout(() => {
      if (this.root.dispatchEvent(event)) location.assign(new URL(`../../runs/${run}/job?index=${job}`, import.meta.url));
    }, doubleClick);
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    if (event.key === "Escape") this.#rest();
    if (!this.#panel.x.zoom || event.ctrlKey || event.metaKey || event.altKey) return;
    const { min, max } = this.#panel.option.xAxis[0];
    const step = (max - min) / 4;
    /** @type {Record<string, Range | null | undefined>} */
    const moves = {
      "+": [min + step, max - step],
      "=": [min + step, max - step],
      "-": [min - 2 * step, max + 2 * step],
      ArrowLeft: [min - Math.min(step, min), max - Math.min(step, min)],
      ArrowRight: [min + step, max + step],
      0: null,
    };
    const range = moves[event.key];
    if (range === undefined) return;
    event.preventDefault();
    this.#onZoom(range);
  }

  #rest() {
    this.#anchor = undefined;
    this.#cursor.hidden = this.#tip.hidden = true;
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const { x, y } = this.#pixel(event);
    const { top, height } = this.#frame;
    const from = this.#anchor ?? x;
    const dragging = from !== x;
    if (!dragging && (y < top || y > top + height + reach)) return this.#rest();

    const readings = this.#readings(this.#xAt(x));
    this.#cursor.hidden = !dragging && readings.length === 0;
    Object.assign(this.#cursor.style, { top: `${top}px`, height: `${height}px`, left: `${Math.min(from, x)}px`, width: `${Math.abs(x - from)}px` });

    const shape = dragging || readings.length > 0 ? undefined : this.#shapeAt(x, y);
    this.#plot.style.cursor = shape?.job ? "pointer" : "";
    const tip = shape?.tip.split("\n").map((line, i) => element("div", {}, element(i === 0 ? "strong" : "span", {}, line)));
    const lines = dragging ? [] : (tip ?? readings);
    this.#tip.hidden = lines.length === 0;
    this.#tip.replaceChildren(...lines);
    const width = this.#tip.offsetWidth;
    const left = x + 14 + width <= this.#plot.clientWidth ? x + 14 : Math.max(x - 14 - width, 0);
    this.#tip.style.translate = `${left}px ${Math.max(y - this.#tip.offsetHeight - 8, 0)}px`;
  }

  /**
   * Returns a line for each step curve that has a value at x.
   * @param {number} x
   */
  #readings(x) {
    const lines = this.#panel.option.series.flatMap((series) => {
      const text = series.type === "line" && series.step && series.data.findLast((point) => point[0] <= x)?.[2];
      const style = this.#panel.legend?.find(({ label }) => label === series.name);
      if (!text || !style) return [];
      return element("div", {}, swatch(style), element("span", {}, style.label), element("strong", {}, text));
    });
    const { clock } = this.#panel.x;
    if (clock && lines.length > 0) {
      const digits = Math.max(0, Math.ceil(-Math.log10((this.#xAt(1) - this.#xAt(0)) / clock.size)));
      lines.unshift(element("div", { class: "chart-detail" }, `${((x - clock.origin) / clock.size).toFixed(digits)} ${clock.unit}`));
    }
    return lines;
  }

  /**
   * Finds the block under a pixel or, failing that, a shape within reach.
   * @param {number} px
   * @param {number} py
   * @returns {{tip: string, job?: string, task?: string} | undefined}
   */
  #shapeAt(px, py) {
    for (const slack of [0, reach]) {
      const [left, right, low, high] = [this.#xAt(px - slack), this.#xAt(px + slack), this.#yAt(py + slack), this.#yAt(py - slack)];
      for (const series of this.#panel.option.series) {
        let tip, job, task;
        if (series.type === "scatter") {
          tip = series.data.find(([x, y]) => x >= left && x <= right && y >= low && y <= high)?.[2];
        } else if (series.type === "custom" && series.id === "blocks") {
          const block = series.data.findLast(([x0, y0, x1, y1]) => x1 >= left && x0 <= right && y1 >= low && y0 <= high);
          [tip, job, task] = [block?.[6], block?.[7], block?.[8]];
        }
        if (tip) return { tip, job, task };
      }
    }
    return undefined;
  }
}
