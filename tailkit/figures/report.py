"""One HTML file that holds a whole comparison, and opens with no network."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from html import escape

import plotly.graph_objects as go
import plotly.io as pio
from plotly.offline import get_plotlyjs

from tailkit import geometry
from tailkit.diffusion.settings import Settings
from tailkit.errors import InputError
from tailkit.figures import theme
from tailkit.figures.tails import VIEWS, Scene, tables
from tailkit.geometry.summary import caveat
from tailkit.progress import Progress, part, silent
from tailkit.records import Records
from tailkit.reproduce.track_record import track_record
from tailkit.runs import Run

# The policy makes the browser itself refuse every request, whatever a script might try.
_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:">
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2330;
  max-width: 76rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #d8dce3 }
h3 { margin-bottom: 0.3rem }
.headline { font-size: 1.1rem; border-left: 5px solid; padding: 0.4rem 0.8rem; background: #f5f6f8 }
.note, figcaption { color: #596272; font-size: 0.9rem }
.figures { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(30rem, 100%), 1fr));
  gap: 1rem 2rem }
figure { margin: 0; min-width: 0; break-inside: avoid }
table { border-collapse: collapse; font-size: 0.9rem }
th, td { text-align: left; padding: 0.2rem 1rem 0.2rem 0; border-bottom: 1px solid #e8eaee }
pre { background: #f5f6f8; padding: 0.6rem; white-space: pre-wrap; overflow-wrap: anywhere }
</style>"""


def report(
    title: str,
    scene: Scene,
    training: Records | None,
    runs: Mapping[str, Run],
    command: str,
    notes: Sequence[str] = (),
    progress: Progress = silent,
) -> str:
    """Verdicts, figures and settings. `runs` go by their names in the scene; `command` remakes the file."""
    observable = scene.judge.observable
    parts = [
        _HEAD,
        _tag("title", f"tailkit: {title}"),
        f"<script>{get_plotlyjs()}</script>",
        _tag("h1", title),
    ]
    parts.append(
        _tag(
            "h2",
            f"How far out {scene.magnitude}{f' at τ = {observable.tau}' * observable.lagged} can be trusted",
        )
    )
    for style, comparison in scene.generated.items():
        text = f"{_tag('strong', style.name)}: {escape(comparison.summary)}"
        parts.append(f'<p class="headline" style="border-color: {style.colour}">{text}</p>')
    parts += [_note(note) for note in (*scene.notes, *notes)]
    progress(0, "Scoring the baselines")
    parts += [_table(tables.scores(scene)), _note(tables.SCORES_CAPTION)]
    parts += [
        _tag("h2", "Return levels"),
        _table(tables.return_levels(scene)),
        _note(tables.RETURN_LEVELS_CAPTION),
    ]
    if training is not None:
        parts += _geometry(scene, training, part(progress, 0.1, 0.4))

    parts += [_tag("h2", "Figures"), '<div class="figures">']
    for done, (name, view) in enumerate(VIEWS.items()):
        progress(0.4 + 0.6 * done / len(VIEWS), f"Drawing: {name}")
        for panel in view(scene):
            content = _tag("h3", panel.title) + _plot(panel.figure) + _tag("figcaption", panel.caption)
            parts.append(f"<figure>{content}</figure>")
    parts.append("</div>")
    if scene.generated:
        parts += [
            _tag("h2", "Checks of whole records"),
            _table(tables.checks(scene)),
            _note(tables.CHECKS_CAPTION),
        ]
    if training is not None:
        parts += [
            _tag("h2", "Data"),
            _tag("p", f"{len(training):,} training records of {training.length:,} samples."),
        ]
        parts += [_note(text) for text in (training.origin, *training.notes) if text]
    for name, run in runs.items():
        parts += _settings(name, run)
    if command:
        parts += [_tag("h2", "To make this report again"), _tag("pre", command)]
    return "\n".join([*parts, "</html>"])


def _geometry(scene: Scene, training: Records, progress: Progress) -> Iterator[str]:
    yield _tag("h2", "Are the training set's extremes interior?")
    observable = scene.judge.observable
    try:
        checked = geometry.check(training, observable.tau, observable.kind, progress=progress)
    except InputError as error:
        yield _tag("p", f"Not judged. {error}")
        return
    reason = escape(f"{checked.reason} {caveat(checked)}")
    yield f"<p>Verdict: {_tag('strong', checked.verdict)}. {reason}</p>"
    yield _note(track_record(checked.verdict))


def _settings(name: str, run: Run) -> Iterator[str]:
    description, tally = run.description(), run.checkpoint().get("tally", {})
    settings, usual = run.settings, asdict(Settings())
    facts = {
        "model": settings.model,
        "sampler": f"{settings.sampler_name}, {settings.sampler_steps} steps",
        "seed": settings.seed,
        # The defaults include those of other models, such as an α for Gaussian noise.
        **{key.replace("_", " "): value for key, value in asdict(settings).items() if value != usual[key]},
        "steps taken": tally.get("step", 0),
        "seconds trained": round(tally.get("seconds", 0)),
        "created": description.get("created"),
        "training data's fingerprint": description["data"]["fingerprint"],
        **{f"{package} version": version for package, version in description.get("versions", {}).items()},
    }
    yield _tag("h2", f"Run: {name}")
    yield from (_tag("p", choice) for choice in run.choices())
    yield _tag("h3", "The command that repeats it") + _tag("pre", run.command())
    yield _table({"Setting": list(facts), "Value": [str(value) for value in facts.values()]})


def _plot(figure: go.Figure) -> str:
    # A figure would check the whole template anew, which takes longer than all the rest.
    white = figure.to_dict()
    white["layout"]["template"] = pio.templates["plotly_white"].to_plotly_json()
    options = {"include_plotlyjs": False, "full_html": False, "default_height": figure.layout.height}
    return pio.to_html(white, theme.CONFIG, validate=False, **options)


def _table(columns: tables.Table) -> str:
    rows = ["".join(_tag("th", head) for head in columns)]
    rows += ["".join(_tag("td", cell) for cell in row) for row in zip(*columns.values(), strict=True)]
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"


def _note(text: str) -> str:
    return f'<p class="note">{escape(text)}</p>'


def _tag(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>"
