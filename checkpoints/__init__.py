"""Finding and opening a model."""
