"""Answering requests in the Hub's text-classification format, for `ecmag serve` and for Inference Endpoints."""
