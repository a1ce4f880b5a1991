"""Diffusion models. `settings` and `schedules` must import without torch: pages use them."""
