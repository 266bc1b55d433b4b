"""The programs that make what ships: the models, the transliterators and the word statistics."""
