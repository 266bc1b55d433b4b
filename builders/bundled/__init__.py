"""Builds the bundled models: `python -m ecmag.builders.bundled DATA`."""
