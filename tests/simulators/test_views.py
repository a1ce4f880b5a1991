import pytest
from streamlit.testing.v1 import AppTest


def page():
    from tailkit.dashboard import selection, simulation_views

    selection.restore()
    simulation_views.show(selection.source())


@pytest.mark.parametrize(
    ("data", "options", "charts"),
    [
        ("mmt", "{}", 2),
        ("mmt", '{"count": 1}', 2),
        ("mmt", '{"count": 13}', 2),
        ("turbulence", '{"count": 1}', 1),
        ("turbulence", '{"count": 50, "parameters": {"components": 3}}', 1),
        ("disc", "{}", 0),
        ("geomagnetic", "{}", 0),
    ],
)
def test_each_simulation_shows_its_checks(data, options, charts):
    app = AppTest.from_function(page, default_timeout=60)
    app.query_params.update(data=data, options=options)
    app.run()
    assert not app.exception
    assert len(app.get("plotly_chart")) == charts
