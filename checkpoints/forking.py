"""Keeping PyTorch usable in forked workers, such as those of `datasets.map`."""

import os
from functools import cache

import torch


@cache
def use_one_thread_after_fork() -> None:
    """A fork copies OpenMP's record of its threads but not the threads, so a child that shares out work would hang."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))
