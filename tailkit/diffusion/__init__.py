"""Diffusion models. `settings` is the only module here that can be imported without torch."""
