"""Builds what the package holds of `large`."""
