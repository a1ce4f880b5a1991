// High dimensions: the hyperball seen from one extreme, that extreme's distances, and the published rule.

class DimensionsPainter {
  constructor(stage, scene) {
    Object.assign(this, { stage, scene });
  }

  paint([step], width, height) {
    const { stage, scene } = this,
      { em } = stage,
      ball = scene.balls[step],
      split = 0.47 * width;
    const reach = 1.03 * Math.max(...scene.radii),
      left = split + 4 * em,
      wide = width - left - 5.5 * em;
    const highest = (field) => 1.1 * Math.max(...scene.balls.flatMap((each) => each[field]));
    const upper = 0.42 * height;
    this.paintFlat(
      ball,
      new Panel(stage, [0, 1.6 * em, split, height - 3.2 * em], {
        x: [-reach, reach],
        y: [-reach, reach],
        equal: true,
      }),
    );
    this.paintDistances(
      ball,
      new Panel(stage, [left, 1.6 * em, wide, upper - 3.6 * em], {
        x: [0, scene.edges.at(-1)],
        y: [0, highest("heights")],
      }),
    );
    this.paintRule(
      ball,
      new Panel(stage, [left, upper + 1.8 * em, wide, height - upper - 4.6 * em], {
        x: [0, reach],
        y: [0.6, 1.3 * highest("degrees")],
        yLog: true,
      }),
    );
  }

  paintPoints(panel, points, { isolated }) {
    const { extreme, watched } = this.scene,
      { colours } = this.stage;
    points.forEach(
      (point, index) => extreme[index] || panel.dot(point, 1.8, { colour: colours.ordinary, opacity: 0.65 }),
    );
    points.forEach(
      (point, index) =>
        extreme[index] && panel.dot(point, 3.2, { colour: colours.extreme, width: isolated[index] ? 1.5 : 0 }),
    );
    panel.dot(points[watched], 7, { width: 2 });
  }

  paintFlat(ball, panel) {
    const { delta, watched } = this.scene,
      { em, colours } = this.stage,
      [x] = ball.flat[watched];
    panel.title("Flat view, from one marked extreme");
    panel.ball([x, 0], delta, { colour: colours.near, opacity: 0.15 });
    panel.ball([x, 0], delta, { colour: colours.near, width: 1.5 });
    this.paintPoints(panel, ball.flat, ball);
    panel.text(`${ball.neighbours} within δ`, panel.x(x), panel.y(delta) - 0.8 * em, { bold: true });
    const key = [
      ["● ordinary", 0, colours.ordinary],
      ["● extreme", 6, colours.extreme],
      ["○ extreme, isolated", 12, colours.extreme],
    ];
    for (const [words, indent, colour] of key)
      panel.text(words, indent * em, panel.bottom + 0.8 * em, { align: "left", colour });
  }

  paintDistances(ball, panel) {
    const { edges, delta } = this.scene,
      { em, colours } = this.stage;
    panel.title("Its distances to all other points");
    panel.axes({ xTicks: [...Array(edges.at(-1) + 1).keys()], yTicks: [0, 100, 200], yTitle: "Points" });
    panel.shape({ colour: colours.near, opacity: 0.15 }, (pen) =>
      pen.rect(panel.left, panel.top, panel.x(delta) - panel.left, panel.height),
    );
    ball.heights.forEach((count, bin) =>
      panel.bar([edges[bin], 0], [edges[bin + 1], count], { colour: colours.ordinary }),
    );
    panel.rule({ x: delta }, { colour: colours.near, width: 1.5 });
    panel.text(`δ = ${delta.toFixed(2)}`, panel.x(delta) + 5, panel.top + 0.7 * em, { align: "left" });
  }

  paintRule(ball, panel) {
    const { radii } = this.scene,
      { em } = this.stage,
      y = panel.y(ball.cutoff);
    panel.title("The published rule: B below mean + 1 sd");
    const xTicks = [...Array(Math.ceil(Math.max(...radii))).keys()];
    panel.axes({ xTicks, yTicks: [1, 10, 100], xTitle: "Distance from the centre", yTitle: "Boundary degree B" });
    panel.within(() =>
      this.paintPoints(
        panel,
        radii.map((radius, index) => [radius, ball.degrees[index]]),
        ball,
      ),
    );
    panel.rule({ y: ball.cutoff }, { dashed: true });
    panel.text("↑ boundary", panel.right + 4, y - 0.7 * em, { align: "left" });
    panel.text("↓ interior", panel.right + 4, y + 0.7 * em, { align: "left" });
  }
}
