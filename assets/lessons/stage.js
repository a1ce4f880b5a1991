// The frame of every lesson: its sliders, buttons, canvas and readouts. tailkit/figures/lessons.py makes the scene.

const PAINTERS = {
  degree: DegreePainter,
  admissible: AdmissiblePainter,
  dimensions: DimensionsPainter,
  noise: NoisePainter,
};

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

class Stage {
  constructor(parent, scene) {
    Object.assign(this, { scene, stills: new Map() });
    this.root = add(parent, "div", { className: `lesson ${scene.painter}` });
    const controls = add(this.root, "div", { className: "controls" });
    this.sliders = scene.sliders.map((slider) => this.slider(controls, slider));
    this.buttons = add(controls, "div", { className: "buttons" });
    this.canvas = add(add(this.root, "div", { className: "picture" }), "canvas", { role: "img", ariaLabel: scene.alt });
    this.pen = this.canvas.getContext("2d");
    this.readouts = add(this.root, "dl");
    this.painter = new PAINTERS[scene.painter](this, scene);
    if (this.painter.press) {
      this.canvas.onpointerdown = this.canvas.onpointermove = (event) => {
        if (event.buttons !== 1) return;
        this.painter.press(event.offsetX, event.offsetY);
        this.redraw();
      };
    }
    this.resizing = new ResizeObserver(() => this.restyle());
    this.resizing.observe(this.canvas);
    document.fonts.ready.then(() => this.restyle());
  }

  get steps() {
    return this.sliders.map((slider) => slider.valueAsNumber);
  }

  slider(controls, { name, labels, start, strip }) {
    const box = add(controls, "div", { className: "slider" }),
      heading = add(box, "div", { className: "heading" });
    add(heading, "b");
    add(heading, "span");
    const input = add(box, "input", { type: "range", max: labels.length - 1, value: start, ariaLabel: name });
    input.oninput = () => this.redraw();
    if (strip) {
      const band = add(box, "div", { className: "strip" });
      strip.forEach((label, step) => {
        if (label !== strip[step - 1]) add(band, "span", { textContent: label, title: label });
        band.lastChild.style.flexGrow = Number(band.lastChild.style.flexGrow) + (step % (strip.length - 1) ? 1 : 0.5);
      });
    }
    return input;
  }

  button(textContent, action) {
    return add(this.buttons, "button", { textContent, type: "button", onclick: () => (action(), this.redraw()) });
  }

  move(slider, step) {
    this.sliders[slider].value = step;
    this.redraw();
  }

  /** Paints what `draw` paints, from a copy for as long as `version`, the size and the theme stay the same. */
  still(name, draw, version = "") {
    const { pen, canvas } = this;
    if (this.stills.get(name)?.version !== version) {
      const copy = new OffscreenCanvas(canvas.width, canvas.height);
      this.pen = copy.getContext("2d");
      this.pen.setTransform(pen.getTransform());
      draw();
      this.pen = pen;
      this.stills.set(name, { version, copy });
    }
    pen.drawImage(this.stills.get(name).copy, 0, 0, canvas.width / devicePixelRatio, canvas.height / devicePixelRatio);
  }

  /** Follows a change of size or theme. */
  restyle() {
    this.stills.clear();
    this.redraw();
  }

  redraw() {
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => {
      this.write();
      this.paint();
    });
  }

  write() {
    const { steps, scene } = this;
    this.sliders.forEach((input, index) => {
      const { labels, notes } = scene.sliders[index],
        [value, note] = input.previousSibling.children;
      value.textContent = labels[steps[index]];
      note.textContent = notes?.[steps[index]] ?? "";
      input.ariaValueText = `${value.textContent} ${note.textContent}`.trim();
    });
    this.readouts.replaceChildren();
    for (const [name, ...lines] of scene.readouts?.[steps[0]] ?? this.painter.readouts(steps)) {
      const readout = add(this.readouts, "div");
      add(readout, "dt", { textContent: name });
      for (const [figure, note] of lines) {
        const line = add(readout, "dd");
        add(line, "b", { textContent: figure });
        add(line, "span", { textContent: note });
      }
    }
  }

  paint() {
    const { canvas, pen } = this,
      { clientWidth: width, clientHeight: height } = canvas,
      style = getComputedStyle(this.root);
    if (!width || !height) return;
    Object.assign(this, { ink: style.color, font: style.fontFamily, em: parseFloat(style.fontSize) });
    this.colours = { ...this.scene.colours, ordinary: style.getPropertyValue("--st-primary-color") };
    this.paper = style.getPropertyValue("--st-background-color");
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    pen.scale(devicePixelRatio, devicePixelRatio);
    this.painter.paint(this.steps, width, height);
    this.root.dataset.steps = this.steps;
  }

  remove() {
    this.painter.stop?.();
    cancelAnimationFrame(this.frame);
    this.resizing.disconnect();
    this.root.remove();
  }
}

const stages = new WeakMap();

export default function ({ parentElement, data }) {
  // Each lesson has an element of its own, so a second call brings only another theme.
  if (!stages.has(parentElement))
    stages.set(parentElement, new Stage(parentElement, JSON.parse(new TextDecoder().decode(data))));
  const stage = stages.get(parentElement);
  stage.restyle();
  return () => {
    stages.delete(parentElement);
    stage.remove();
  };
}
