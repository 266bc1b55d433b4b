"""Trains the offline transliterator."""
