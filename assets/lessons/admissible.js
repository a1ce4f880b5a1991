// Admissible δ: the crescent at the slider's δ, beside three fixed examples.

const REDDEST = 8;
const SHADES = 24;
const CRESCENT = { x: [-1.05, 0.85], y: [-1.05, 1.05], equal: true };

class AdmissiblePainter {
  constructor(stage, scene) {
    Object.assign(this, { stage, scene });
    for (const [name, step] of Object.entries(scene.places)) stage.button(name, () => stage.move(0, step));
    const { low, middling, extreme } = scene.colours;
    this.shades = Array.from({ length: SHADES + 1 }, (_, shade) => {
      const [from, to, share] = 2 * shade < SHADES ? [low, middling, shade] : [middling, extreme, shade - SHADES / 2];
      return `color-mix(in oklab, ${from}, ${to} ${(200 * share) / SHADES}%)`;
    });
  }

  paint([step], width, height) {
    const { stage, scene } = this,
      { em } = stage,
      split = 0.66 * width,
      row = height / 3;
    const main = new Panel(stage, [6 * em, 0, split - 6.5 * em, height], CRESCENT);
    main.within(() => this.paintCrescent(main, step, 3));
    this.paintKey(new Panel(stage, [0, 0.25 * height, em, 0.55 * height], { x: [0, 1], y: [0, SHADES + 1] }));

    stage.still("examples", () =>
      Object.entries(scene.places).forEach(([name, example], index) => {
        const panel = new Panel(stage, [split, index * row + 3, row, row - 6], CRESCENT);
        panel.within(() => this.paintCrescent(panel, example, 1.2));
        panel.text(name, panel.right + 0.5 * em, (index + 0.5) * row - 0.6 * em, { align: "left", bold: true });
        panel.text(scene.sliders[0].labels[example], panel.right + 0.5 * em, (index + 0.5) * row + 0.6 * em, {
          align: "left",
        });
      }),
    );
  }

  paintCrescent(panel, step, size) {
    const { points, degrees, deltas, centre } = this.scene;
    const shaded = Map.groupBy(points, (_, index) =>
      Math.round(SHADES * Math.min(Math.max(Math.log(degrees[step][index]) / Math.log(REDDEST), 0), 1)),
    );
    this.shades.forEach((colour, shade) => {
      for (const point of shaded.get(shade) ?? []) panel.dot(point, size * (0.8 + (0.5 * shade) / SHADES), { colour });
    });
    panel.ball(points[centre], deltas[step], { width: size / 2 });
    panel.dot(points[centre], size, {});
  }

  paintKey(key) {
    this.shades.forEach((colour, shade) => key.bar([0, shade], [1, shade + 1.2], { colour }));
    key.title("B");
    for (let degree = 1; degree <= REDDEST; degree *= 2) {
      const words = degree === 1 ? "1 or less" : degree === REDDEST ? `${degree} or more` : degree;
      key.text(words, key.right + 5, key.y(0.5 + (SHADES * Math.log(degree)) / Math.log(REDDEST)), { align: "left" });
    }
  }
}
