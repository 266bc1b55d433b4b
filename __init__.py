"""ECMAG."""
