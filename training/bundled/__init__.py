"""Builds the bundled models: `python -m ecmag.training.bundled DATA`."""
