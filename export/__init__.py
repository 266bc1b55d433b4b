"""Exporting a checkpoint to ONNX."""
