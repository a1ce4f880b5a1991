"""What did I load?"""

from tailkit.dashboard import (
    data_file,
    data_simulation,
    data_sources,
    data_views,
    selection,
    simulation_views,
)

data_sources.show()
source = selection.source()
data_views.title(source)
if source.simulated:
    data_simulation.show(source)
if source.simulated or data_file.show(source):
    data_views.show(selection.dataset(), selection.observable())
    simulation_views.show(source)
