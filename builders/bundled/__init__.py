"""Builds the bundled models: a teacher labels millions of comments, and each model learns its answers."""
