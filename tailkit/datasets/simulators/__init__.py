"""What makes the built-in data. `tailkit.datasets.catalogue` lists it and is the way in."""
