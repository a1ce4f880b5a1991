// Why heavy-tailed noise. Time runs through the forward process's levels, and then back down the reverse's.

const STEP_MS = 90;

class NoisePainter {
  constructor(stage, scene) {
    Object.assign(this, { stage, scene, times: scene.sliders[1].labels.length });
    this.levels = this.times / 2;
    this.toggle = stage.button("Play", () => (this.playing ? this.stop() : this.play()));
    stage.button("Pure noise", () => (this.stop(), stage.move(1, this.levels - 1)));
    stage.sliders[1].addEventListener("input", () => this.stop());
  }

  play() {
    const { stage } = this;
    if (stage.steps[1] === this.times - 1) stage.move(1, 0);
    this.toggle.textContent = "Pause";
    this.playing = setInterval(() => {
      stage.move(1, stage.steps[1] + 1);
      if (stage.steps[1] === this.times - 1) this.stop();
    }, STEP_MS);
  }

  stop() {
    clearInterval(this.playing);
    this.playing = null;
    this.toggle.textContent = "Play";
  }

  paint([alpha, time], width, height) {
    const { stage, scene, levels } = this,
      { em } = stage,
      y = [scene.edges[0], scene.edges.at(-1)];
    const row = (height - 1.6 * em) / 2,
      gap = 0.8 * em,
      side = 0.2 * width,
      wide = (width - side - 2 * em - 2.5 * gap) / 2;
    const names = ["Gaussian noise", `Stable noise, ${scene.sliders[0].labels[alpha]}`];
    [scene.processes.at(-1), scene.processes[alpha]].forEach((processes, index) => {
      const top = index * row + 1.6 * em,
        tall = row - 1.8 * em;
      const panels = [
        [0, levels - 1],
        [levels - 1, 0],
      ].map((x, way) => new Panel(stage, [2 * em + way * (wide + gap), top, wide, tall], { x, y }));
      const counts = new Panel(stage, [width - side, top, side - em, tall], { x: [0.5, scene.count], y, xLog: true });
      stage.still(
        `row ${index}`,
        () => panels.forEach((panel, way) => this.paintPaths(panel, processes[way], way)),
        names[index],
      );
      const way = Number(time >= levels),
        level = way ? this.times - 1 - time : time;
      this.paintNow(panels, processes[way], way, level);
      this.paintCounts(counts, processes[way], level, index);
      panels[0].title(names[index]);
      if (!index) {
        panels[0].text(`— ${scene.key.ordinary}`, panels[0].right, top - 0.9 * em, {
          align: "right",
          colour: stage.colours.ordinary,
        });
        panels[1].text(`— ${scene.key.extreme}`, panels[1].left, top - 0.9 * em, {
          align: "left",
          colour: stage.colours.extreme,
        });
      } else {
        panels[0].text("data  →  forward  →  noise", panels[0].left + wide / 2, panels[0].bottom + 0.9 * em);
        panels[1].text("fresh noise  →  reverse  →  new data", panels[1].left + wide / 2, panels[1].bottom + 0.9 * em);
      }
    });
  }

  /** The paths of ordinary values, then those of the extreme one, each with its colour. */
  kinds({ paths }) {
    const { ordinary, extreme } = this.stage.colours,
      rare = (path) => path[0] === this.scene.extreme;
    return [
      [paths.filter((path) => !rare(path)), ordinary],
      [paths.filter(rare), extreme],
    ];
  }

  paintPaths(panel, process, way) {
    const { extreme } = this.scene;
    if (!way) panel.axes({ yTicks: [-extreme, 0, extreme] });
    panel.within(() => {
      for (const [paths, colour] of this.kinds(process)) {
        for (const path of paths) {
          const style = path.some((value) => value >= extreme) ? { width: 1.4 } : { width: 1, opacity: 0.3 };
          panel.line(
            path.map((value, level) => [level, value]),
            { colour, ...style },
          );
        }
      }
    });
    panel.rule({ y: extreme }, { dashed: true, opacity: 0.6 });
  }

  /** Veils what is still to come, and marks where the paths are. */
  paintNow(panels, process, way, level) {
    const panel = panels[way],
      now = panel.x(level);
    panel.shape({ colour: this.stage.paper, opacity: 0.88 }, (pen) =>
      pen.rect(now, panel.top, panels[1].right - now + 1, panel.height),
    );
    for (const [paths, colour] of this.kinds(process)) {
      for (const path of paths)
        if (panel.holds(panel.left, panel.y(path[level]))) panel.dot([level, path[level]], 2.4, { colour });
    }
  }

  paintCounts(panel, { heights }, level, index) {
    const { edges, count, extreme } = this.scene,
      { colours, em } = this.stage;
    panel.axes({ xTicks: [1, 10, 100, 1000], labelled: index > 0 });
    heights[level].forEach((paths, bin) => {
      if (paths) panel.bar([0.5, edges[bin]], [paths, edges[bin + 1]], { colour: colours.quiet });
    });
    panel.rule({ y: extreme }, { dashed: true, opacity: 0.6 });
    panel.title(`All ${count.toLocaleString("en")} paths now`);
    const outside = count - heights[level].reduce((sum, paths) => sum + paths);
    if (outside) panel.text(`${outside} out of view`, panel.right, panel.bottom - 0.7 * em, { align: "right" });
  }
}
