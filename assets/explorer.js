// The δ explorer. tailkit/dashboard/explorer.py loads plotly.js for it and packs its data.
// Plotly draws the axes, the extremes and the lasso. It cannot move thousands of points within a frame,
// so the other records are stamped on a canvas behind it, and during a drag the extremes are too.

if (!window.tailkitPlotly) await new Promise((loaded) => window.addEventListener("tailkit-plotly", loaded));
const plotly = window.tailkitPlotly; // st.plotly_chart replaces window.Plotly with its own copy
const MARGIN = { l: 56, r: 8, t: 30, b: 44 };
const SETTLE_MS = 250;
const PICK_PIXELS = 12;

const MARKUP = `
  <div class="heading"><b></b><span class="standing"></span><button type="button">Recommended δ</button></div>
  <input type="range" aria-label="δ" min="0" step="1">
  <div class="strip"></div>
  <div class="ticks quiet"></div>
  <div class="body">
    <div class="stage">
      <canvas role="img" aria-label="Boundary degree against severity, one point for each record"></canvas>
      <div class="plot"></div>
      <div class="tip" hidden></div>
    </div>
    <div class="side"><dl></dl><div class="hint quiet"></div></div>
  </div>`;

const short = (value) => {
  const rounded = Number(value.toPrecision(4));
  return rounded && (Math.abs(rounded) >= 1e6 || Math.abs(rounded) < 1e-3) ? rounded.toExponential() : `${rounded}`;
};

const element = (tag, textContent, className = "") =>
  Object.assign(document.createElement(tag), { textContent, className });

/** The header's length, the JSON header, then severities, first δ with company, and log B as δ × record. */
function unpack(bytes) {
  let at = 0;
  const take = (Type, count) => new Type(bytes.slice(at, (at += count * Type.BYTES_PER_ELEMENT)).buffer);
  const set = JSON.parse(new TextDecoder().decode(take(Uint8Array, take(Uint32Array, 1)[0])));
  set.severity = take(Float64Array, set.count);
  set.joined = take(Uint16Array, set.count);
  set.table = take(Uint16Array, set.count * set.steps.length);
  const records = [...set.severity.keys()];
  set.extremes = records.filter((record) => set.severity[record] > set.extremeCutoff);
  set.ordinary = records.filter((record) => set.severity[record] <= set.extremeCutoff);
  return set;
}

/** Blend a smooth-edged disc, or a ring with a hole, into `image` at each record's place. */
function stamp(image, records, xs, ys, { colour, radius, opacity, hollow = false }) {
  const scale = devicePixelRatio, reach = Math.ceil(radius * scale), offsets = [], covers = [];
  for (let y = -reach; y <= reach; y++) {
    for (let x = -reach; x <= reach; x++) {
      const inside = radius * scale + 0.5 - Math.hypot(x, y);
      const cover = Math.min(1, inside, hollow ? 1.3 * scale + 1 - inside : 1);
      if (cover > 0) offsets.push(y * image.width + x), covers.push(cover * opacity);
    }
  }
  const rgb = new Uint32Array(new Uint8Array([1, 3, 5, 7].map((at) => parseInt(colour.substr(at, 2), 16))).buffer)[0];
  const pixels = new Uint32Array(image.data.buffer);
  for (const record of records) {
    const x = Math.round(xs[record] * scale), y = Math.round(ys[record] * scale);
    if (!(x >= reach && x < image.width - reach && y >= reach && y < image.height - reach)) continue;
    for (let i = 0; i < offsets.length; i++) {
      const at = y * image.width + x + offsets[i], alpha = pixels[at] >>> 24;
      pixels[at] = rgb | ((alpha + (255 - alpha) * covers[i]) << 24);
    }
  }
}

class Explorer {
  constructor(parent) {
    this.root = parent.appendChild(element("div", "", "explorer"));
    this.root.innerHTML = MARKUP;
    [this.slider, this.stage, this.canvas, this.plot, this.tip] = ["input", ".stage", "canvas", ".plot", ".tip"].map(
      (selector) => this.root.querySelector(selector),
    );
    this.slider.oninput = () => this.move();
    this.slider.onchange = () => this.release();
    this.slider.onpointerup = () => this.release(); // a drag that ends where it began fires no change
    this.root.querySelector("button").onclick = () => {
      this.slider.value = this.set.recommended;
      this.move();
      this.release();
    };
    this.plot.onpointermove = (event) => this.hover(event);
    this.plot.onpointerleave = () => (this.tip.hidden = true);
    this.plot.onpointerdown = (down) => {
      // Plotly covers the page while a button is down, so the release does not reach the plot.
      const click = (up) => {
        const record = this.nearest(down);
        if (record >= 0 && Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) < 4) this.pick([record]);
      };
      window.addEventListener("pointerup", click, { once: true });
    };
    this.resizing = new ResizeObserver(() => this.plot.layout && plotly.relayout(this.plot, this.size()));
    this.resizing.observe(this.stage);
  }

  get step() {
    return this.slider.valueAsNumber;
  }

  size() {
    return { width: Math.max(this.stage.clientWidth, 100), height: Math.max(this.stage.clientHeight, 100) };
  }

  degree(record) {
    const { table, count, logLow, logStep } = this.set;
    return 10 ** (logLow + logStep * table[this.step * count + record]);
  }

  show(bytes, send) {
    const set = unpack(bytes), first = !this.set;
    if (set.points !== this.set?.points) this.picked = set.picked;
    this.slider.max = set.steps.length - 1;
    // A change of theme brings the same data again, whose starting δ the user may since have left.
    if (set.id !== this.set?.id) this.slider.value = this.sent = set.start;
    Object.assign(this, { set, send, ink: getComputedStyle(this.root).color });
    this.showStrip();
    this.showFigures();
    // Plotly's own reset would return to the ranges of the first data that it drew.
    const click = () => plotly.react(this.plot, this.traces(), this.layout());
    const reset = { name: "Reset axes", icon: plotly.Icons.home, click };
    plotly.react(this.plot, this.traces(), this.layout(), {
      displaylogo: false,
      showSendToCloud: false,
      showTips: false,
      doubleClick: false,
      modeBarButtons: [["lasso2d", "zoom2d", "pan2d", reset]],
    });
    if (first) {
      for (const event of ["plotly_relayout", "plotly_react"]) this.plot.on(event, () => this.paint());
      this.plot.on("plotly_selected", (event) => event?.lassoPoints && this.lasso(event.lassoPoints));
    }
    this.paint();
  }

  layout() {
    const { set, ink } = this, gridcolor = "rgba(138,143,152,0.18)", clear = "rgba(0,0,0,0)";
    const axis = (text, more) => ({ title: { text }, gridcolor, zeroline: false, exponentformat: "power", ...more });
    const decades = set.xLog && set.xRange[1] - set.xRange[0] > 2 && set.xRange[1] - set.xRange[0] < 12 ? 1 : undefined;
    return {
      ...this.size(),
      margin: { ...MARGIN, autoexpand: false },
      font: { color: ink, family: getComputedStyle(this.root).fontFamily, size: 13 },
      paper_bgcolor: clear,
      plot_bgcolor: clear,
      modebar: { bgcolor: clear, color: set.colours.line, activecolor: ink },
      legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", itemclick: false, itemdoubleclick: false },
      xaxis: axis(set.xTitle, { type: set.xLog ? "log" : "linear", range: [...set.xRange], dtick: decades }),
      yaxis: axis("Boundary degree B", { type: "log", range: [...set.yRange], dtick: set.yRange[1] > 2 ? 1 : "D2" }),
      dragmode: this.plot.layout?.dragmode ?? "lasso",
      hovermode: false,
    };
  }

  /** The extremes that have enough neighbours at this δ, and those that have not. */
  extremes() {
    const { extremes, joined } = this.set, step = this.step;
    return [extremes.filter((record) => joined[record] <= step), extremes.filter((record) => joined[record] > step)];
  }

  traces() {
    const { colours, severity } = this.set, [judged, isolated] = this.extremes();
    const trace = (name, records, marker) => ({
      name,
      mode: "markers",
      marker: { size: 7, ...marker },
      unselected: { marker: { opacity: 1 } },
      // A trace with no points would lose its place in the legend.
      x: [...records.map((record) => severity[record]), null],
      y: [...records.map((record) => this.degree(record)), null],
    });
    return [
      trace("Record", [], { color: colours.ordinary, size: 5 }),
      trace("Extreme", judged, { color: colours.extreme }),
      trace("Extreme, isolated", isolated, { color: colours.extreme, symbol: "circle-open", line: { width: 1.3 } }),
    ];
  }

  showStrip() {
    const { steps, deltaMin, deltaMax } = this.set, last = steps.length - 1, runs = [];
    steps.forEach(({ label, reason }, step) => {
      if (label !== steps[step - 1]?.label) {
        runs.push(element("span", label, label === "admissible" ? label : ""));
        runs.at(-1).title = `${label}: ${reason}`;
      }
      runs.at(-1).style.flexGrow = Number(runs.at(-1).style.flexGrow) + (step % last ? 1 : 0.5);
    });
    this.root.querySelector(".strip").replaceChildren(...runs);
    for (const run of runs) if (run.style.flexGrow < last / 16) run.textContent = "";
    const between = [1, 2, 3].map((quarter) => short(steps[Math.round((last * quarter) / 4)].delta));
    const ticks = [`δmin ${short(deltaMin)}`, ...between, `δmax ${short(deltaMax)}`].map((text, index) => {
      const tick = element("span", text);
      Object.assign(tick.style, { flex: index % 4 ? 2 : 1, textAlign: index % 4 ? "center" : index ? "right" : "left" });
      return tick;
    });
    this.root.querySelector(".ticks").replaceChildren(...ticks);
  }

  showFigures() {
    const { delta, label, reason, figures } = this.set.steps[this.step];
    const value = short(delta) + (this.set.unit && ` (${this.set.unit})`);
    const standing = label === "admissible" ? `Admissible: ${reason}.` : `Not admissible: ${reason}.`;
    this.root.querySelector("b").textContent = `δ = ${value}`;
    Object.assign(this.root.querySelector(".standing"), { textContent: standing, title: standing });
    this.slider.setAttribute("aria-valuetext", `${value}, ${label}`);
    const rows = figures.flatMap(([name, figure, note]) => [
      element("dt", name),
      element("dd", figure, "figure"),
      element("dd", note, "quiet"),
    ]);
    this.root.querySelector("dl").replaceChildren(...rows);
    const picked = this.picked.length.toLocaleString("en");
    this.root.querySelector(".hint").textContent = this.picked.length
      ? `${picked} picked: see below ↓`
      : "Click or lasso to see records.";
  }

  move() {
    clearTimeout(this.settling);
    this.root.classList.add("moving");
    this.showFigures();
    this.paint();
  }

  /** Waits a moment, so that a held arrow key costs neither a Plotly redraw nor a rerun at each step. */
  release() {
    clearTimeout(this.settling);
    this.settling = setTimeout(() => {
      if (this.step !== this.sent) this.send("step", (this.sent = this.step));
      plotly.react(this.plot, this.traces(), this.plot.layout);
      this.root.classList.remove("moving");
      this.paint();
    }, SETTLE_MS);
  }

  /** The plotting area, and where a severity and a log B lie on the stage, all in CSS pixels. */
  frame() {
    const { width, height, xaxis, yaxis } = this.plot.layout, [x0, x1] = xaxis.range, [y0, y1] = yaxis.range;
    const area = [MARGIN.l, MARGIN.t, width - MARGIN.l - MARGIN.r, height - MARGIN.t - MARGIN.b];
    const scaled = this.set.xLog ? Math.log10 : Number;
    return {
      area,
      x: (severity) => area[0] + (area[2] * (scaled(severity) - x0)) / (x1 - x0),
      y: (log) => area[1] + (area[3] * (y1 - log)) / (y1 - y0),
    };
  }

  paint() {
    const { set, canvas, step } = this, { area, x, y } = this.frame(), [left, top, wide, tall] = area;
    const xs = (this.xs = new Float32Array(set.count)), ys = (this.ys = new Float32Array(set.count));
    for (let record = 0; record < set.count; record++) {
      xs[record] = x(set.severity[record]);
      ys[record] = y(set.logLow + set.logStep * set.table[step * set.count + record]);
      const shown = xs[record] >= left && xs[record] <= left + wide && ys[record] >= top && ys[record] <= top + tall;
      if (!shown) xs[record] = NaN;
    }
    const { width, height } = this.plot.layout;
    const image = new ImageData(Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio));
    const many = set.count > 10000, extreme = { colour: set.colours.extreme, radius: 3.5, opacity: 1 };
    stamp(image, set.ordinary, xs, ys, { colour: set.colours.ordinary, radius: many ? 1 : 2, opacity: many ? 0.5 : 0.7 });
    if (this.root.classList.contains("moving")) {
      const [judged, isolated] = this.extremes();
      stamp(image, judged, xs, ys, extreme);
      stamp(image, isolated, xs, ys, { ...extreme, radius: 4.1, hollow: true });
    }
    const ring = { colour: set.colours.picked, radius: this.picked.length > 50 ? 2 : 7, opacity: 1, hollow: true };
    stamp(image, this.picked, xs, ys, ring);

    if (canvas.width !== image.width || canvas.height !== image.height) {
      Object.assign(canvas, { width: image.width, height: image.height });
      Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    }
    const context = canvas.getContext("2d");
    context.putImageData(image, 0, 0);
    this.paintCutoffs(context, area, x(set.extremeCutoff), y(Math.log10(set.steps[step].cutoff)));
    this.root.dataset.step = step;
  }

  paintCutoffs(context, [left, top, wide, tall], x, y) {
    context.save();
    context.scale(devicePixelRatio, devicePixelRatio);
    context.rect(left, top, wide, tall);
    context.clip();
    context.beginPath();
    Object.assign(context, { strokeStyle: this.ink, fillStyle: this.ink, globalAlpha: 0.75 });
    context.font = `12px ${this.plot.layout.font.family}`;
    context.setLineDash([5, 4]);
    context.moveTo(x, top), context.lineTo(x, top + tall);
    context.moveTo(left, y), context.lineTo(left + wide, y);
    context.stroke();
    context.fillText("extreme →", x + 5, top + 12);
    context.textAlign = "right";
    context.fillText("↓ interior", left + wide - 4, y + 14);
    context.restore();
    context.beginPath();
  }

  /** The record under the pointer, or −1. */
  nearest({ clientX, clientY }) {
    const box = this.stage.getBoundingClientRect(), x = clientX - box.left, y = clientY - box.top;
    let best = -1, least = y < MARGIN.t ? 0 : PICK_PIXELS ** 2;
    for (let record = 0; record < this.set.count; record++) {
      const squared = (this.xs[record] - x) ** 2 + (this.ys[record] - y) ** 2;
      if (squared < least) [best, least] = [record, squared];
    }
    return best;
  }

  hover(event) {
    const record = this.nearest(event), { tip, set } = this;
    tip.hidden = record < 0;
    if (tip.hidden) return;
    const degree = Number(this.degree(record).toPrecision(3)), isolated = set.joined[record] > this.step;
    tip.textContent = `Record ${record}${isolated ? ", isolated" : ""}\n${set.symbol} = ${short(set.severity[record])}\nB = ${degree}`;
    const flipped = this.xs[record] > this.stage.clientWidth / 2;
    tip.style.left = `${this.xs[record] + (flipped ? -12 - tip.offsetWidth : 12)}px`;
    tip.style.top = `${this.ys[record] - tip.offsetHeight / 2}px`;
  }

  lasso(corners) {
    const { x, y } = this.frame(), path = new Path2D(), context = this.canvas.getContext("2d");
    corners.x.forEach((severity, i) => path.lineTo(x(severity), y(Math.log10(corners.y[i]))));
    const inside = (record) => context.isPointInPath(path, this.xs[record], this.ys[record]);
    this.pick([...this.xs.keys()].filter(inside));
    setTimeout(() => plotly.relayout(this.plot, { selections: [] }));
  }

  pick(records) {
    this.send("picked", (this.picked = records));
    this.showFigures();
    this.paint();
  }

  remove() {
    clearTimeout(this.settling);
    this.resizing.disconnect();
    plotly.purge(this.plot);
    this.root.remove();
  }
}

const explorers = new WeakMap();

export default function ({ parentElement, data, setTriggerValue }) {
  if (!explorers.has(parentElement)) explorers.set(parentElement, new Explorer(parentElement));
  const explorer = explorers.get(parentElement);
  explorer.show(data, setTriggerValue);
  if (!window.tailkitPlotlyConfirmed) setTriggerValue("loaded", (window.tailkitPlotlyConfirmed = true));
  return () => {
    explorers.delete(parentElement);
    explorer.remove();
  };
}
