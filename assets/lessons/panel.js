// A rectangle of a canvas with its own coordinates. Plotly could not redraw these pictures within a frame.
// tailkit/dashboard/learn_stage.py joins the scripts of this folder into one module.

class Panel {
  /** `box` is [left, top, width, height] in CSS pixels. With `equal`, a circle stays round. */
  constructor(stage, box, { x, y, xLog = false, yLog = false, equal = false }) {
    const [left, top, width, height] = box;
    if (equal) {
      const unit = Math.min(width / (x[1] - x[0]), height / (y[1] - y[0]));
      const widened = ([low, high], pixels) => [-1, 1].map((end) => (low + high + (end * pixels) / unit) / 2);
      [x, y] = [widened(x, width), widened(y, height)];
    }
    const scale = ([low, high], log, start, length) => {
      const turned = log ? Math.log : Number,
        from = turned(low),
        span = turned(high) - from;
      return (value) => start + (length * (turned(value) - from)) / span;
    };
    Object.assign(this, { stage, left, top, width, height, right: left + width, bottom: top + height });
    this.x = scale(x, xLog, left, width);
    this.y = scale(y, yLog, this.bottom, -height);
  }

  get pen() {
    return this.stage.pen;
  }

  holds(x, y) {
    return x >= this.left && x <= this.right && y >= this.top && y <= this.bottom;
  }

  /** Runs `draw` with all that it paints cut off at the panel's edges. */
  within(draw) {
    this.pen.save();
    this.pen.beginPath();
    this.pen.rect(this.left, this.top, this.width, this.height);
    this.pen.clip();
    draw();
    this.pen.restore();
  }

  /** Fills the path that `trace` makes, or strokes it if the style has a `width`. */
  shape({ colour = this.stage.ink, opacity = 1, width = 0, dashed = false }, trace) {
    const { pen } = this;
    Object.assign(pen, { fillStyle: colour, strokeStyle: colour, globalAlpha: opacity, lineWidth: width });
    pen.setLineDash(dashed ? [6, 4] : []);
    pen.beginPath();
    trace(pen);
    if (width) pen.stroke();
    else pen.fill();
    pen.globalAlpha = 1;
  }

  /** `radius` is in pixels, and grows with the text. */
  dot([x, y], radius, style) {
    this.shape(style, (pen) => pen.arc(this.x(x), this.y(y), (radius * this.stage.em) / 14, 0, 2 * Math.PI));
  }

  /** `radius` is in the data's unit. `turn` gives the angles between which to draw. */
  ball([x, y], radius, style, turn = [0, 2 * Math.PI]) {
    this.shape(style, (pen) => pen.arc(this.x(x), this.y(y), this.x(radius) - this.x(0), -turn[1], -turn[0]));
  }

  line(points, style) {
    this.shape({ width: 1.5, ...style }, (pen) => points.forEach(([x, y]) => pen.lineTo(this.x(x), this.y(y))));
  }

  bar([x0, y0], [x1, y1], style) {
    this.shape(style, (pen) => pen.rect(this.x(x0), this.y(y0), this.x(x1) - this.x(x0), this.y(y1) - this.y(y0)));
  }

  /** A line across the whole panel, at an `x` or at a `y`. */
  rule({ x, y }, style) {
    const ends =
      x === undefined
        ? [
            [this.left, this.y(y)],
            [this.right, this.y(y)],
          ]
        : [
            [this.x(x), this.top],
            [this.x(x), this.bottom],
          ];
    this.shape({ width: 1.2, ...style }, (pen) => ends.forEach((end) => pen.lineTo(...end)));
  }

  /** Text at a place in pixels, with a halo that keeps it legible over points. */
  text(words, x, y, { align = "center", colour = this.stage.ink, bold = false, upright = false } = {}) {
    const { pen, stage } = this;
    pen.save();
    pen.translate(x, y);
    if (upright) pen.rotate(-Math.PI / 2);
    pen.setLineDash([]);
    Object.assign(pen, {
      font: `${bold ? 600 : 400} ${stage.em}px ${stage.font}`,
      textAlign: align,
      textBaseline: "middle",
    });
    Object.assign(pen, { fillStyle: colour, strokeStyle: stage.paper, lineWidth: 4, lineJoin: "round" });
    pen.strokeText(words, 0, 0);
    pen.fillText(words, 0, 0);
    pen.restore();
  }

  title(words) {
    this.text(words, this.left, this.top - 0.9 * this.stage.em, { align: "left", bold: true });
  }

  axes({ xTicks = [], yTicks = [], xTitle, yTitle, labelled = true }) {
    const { em, colours } = this.stage,
      grid = { colour: colours.quiet, opacity: 0.25, width: 1 };
    const written = (tick) => tick.toLocaleString("en").replace("-", "−");
    for (const x of xTicks) {
      this.rule({ x }, grid);
      if (labelled) this.text(written(x), this.x(x), this.bottom + 0.8 * em);
    }
    for (const y of yTicks) {
      this.rule({ y }, grid);
      this.text(written(y), this.left - 0.4 * em, this.y(y), { align: "right" });
    }
    if (xTitle) this.text(xTitle, this.left + this.width / 2, this.bottom + 2 * em);
    if (yTitle) this.text(yTitle, this.left - 2.8 * em, this.top + this.height / 2, { upright: true });
  }

  /** The index of the point nearest to a place in pixels. */
  nearest(points, x, y) {
    const distances = points.map((point) => Math.hypot(this.x(point[0]) - x, this.y(point[1]) - y));
    return distances.indexOf(Math.min(...distances));
  }
}
