// What a boundary degree is. The attractors, counts and degrees all come from Python.

class DegreePainter {
  constructor(stage, scene) {
    Object.assign(this, { stage, scene, chosen: Object.values(scene.places)[0] });
    for (const [name, point] of Object.entries(scene.places)) stage.button(name, () => (this.chosen = point));
    stage.root.style.setProperty("--behind", scene.colours.behind);
  }

  press(x, y) {
    const [panel, points] = this.disc.holds(x, y) ? [this.disc, this.scene.points] : [this.profile, this.ranked];
    this.chosen = panel.nearest(points, x, y);
  }

  readouts([step]) {
    const { scene, chosen } = this,
      [ahead, behind] = [scene.ahead[step][chosen], scene.behind[step][chosen]];
    const own = scene.attractors[step][chosen] === chosen;
    return [
      ["Ahead of the cut", [ahead, own ? "there is no cut" : "on the attractor's side, with p"]],
      ["Behind the cut", [behind, own ? "so all count twice" : "on the other side, with p"]],
      ["Boundary degree B", [scene.degrees[step][chosen].toFixed(2), `= ${ahead} / ${behind}`]],
    ];
  }

  paint([step], width, height) {
    const { em } = this.stage,
      split = 0.6 * width;
    this.disc = new Panel(this.stage, [0, 0, split, height], { x: [-1.1, 1.35], y: [-1.08, 1.08], equal: true });
    this.profile = new Panel(this.stage, [split + 4 * em, 2 * em, width - split - 4.5 * em, height - 5 * em], {
      x: [0, 1.04],
      y: this.scene.range,
      yLog: true,
    });
    this.disc.within(() => this.paintDisc(step));
    this.paintProfile(step);
  }

  paintDisc(step) {
    const { disc, scene, chosen } = this,
      { colours, em } = this.stage,
      delta = scene.deltas[step];
    const p = scene.points[chosen],
      attractor = scene.points[scene.attractors[step][chosen]];
    const angle = Math.atan2(attractor[1] - p[1], attractor[0] - p[0]),
      cut = attractor !== p;
    const towards = (turn, length) => [p[0] + length * Math.cos(angle + turn), p[1] + length * Math.sin(angle + turn)];
    const half = (start, colour) => disc.ball(p, delta, { colour, opacity: 0.15 }, [start, start + Math.PI]);
    half(angle - Math.PI / 2, cut ? colours.ordinary : colours.quiet);
    half(angle + Math.PI / 2, cut ? colours.behind : colours.quiet);
    disc.ball(p, delta, { width: 1.2, opacity: 0.6 });
    for (const q of scene.points) {
      const [x, y] = [q[0] - p[0], q[1] - p[1]],
        ahead = x * Math.cos(angle) + y * Math.sin(angle) >= 0;
      if (Math.hypot(x, y) >= delta) disc.dot(q, 2.4, { colour: colours.quiet, opacity: 0.65 });
      else disc.dot(q, 3.4, { colour: cut ? colours[ahead ? "ordinary" : "behind"] : colours.quiet });
    }
    const label = (words, [x, y], away, style) => {
      const [right, up] = [Math.cos(angle + away), Math.sin(angle + away)];
      const align = right > 0.4 ? "left" : right < -0.4 ? "right" : "center";
      disc.text(words, disc.x(x) + 0.9 * em * right, disc.y(y) - 1.1 * em * up, { bold: true, align, ...style });
    };
    if (cut) {
      disc.line([towards(Math.PI / 2, delta + 0.08), towards(-Math.PI / 2, delta + 0.08)], { dashed: true, width: 2 });
      disc.line([p, attractor], { width: 2 });
      disc.dot(attractor, 6.5, { colour: colours.near });
      disc.dot(attractor, 6.5, { width: 1.5 });
      label("attractor", attractor, 0);
    }
    disc.dot(p, 6, {});
    label(cut ? "p" : "p, its own attractor", p, Math.PI);
  }

  paintProfile(step) {
    const { profile, scene } = this;
    this.ranked = scene.points.map((point, index) => [Math.hypot(...point), scene.degrees[step][index]]);
    profile.title("Every point's B at this δ");
    profile.axes({
      xTicks: [0, 0.5, 1],
      yTicks: [1, 3, 10, 30, 100],
      xTitle: "Distance from the centre",
      yTitle: "Boundary degree B",
    });
    for (const point of this.ranked) profile.dot(point, 2.4, { colour: this.stage.colours.quiet, opacity: 0.8 });
    const [x, y] = this.ranked[this.chosen];
    profile.dot([x, y], 6, {});
    profile.text("p", profile.x(x), profile.y(y) - 1.2 * this.stage.em, { bold: true });
  }
}
