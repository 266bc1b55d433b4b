"""Importing one module as soon as a program has imported another, and no sooner."""

import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType


def import_after(trigger: str, follower: str) -> None:
    """Import `follower` now if `trigger` has been imported, and otherwise once it has."""
    watcher = _Watcher(trigger, follower)
    sys.meta_path.insert(sys.meta_path.index(PathFinder), watcher)
    watcher.follow()


class _Watcher(threading.local):
    """Looks for the trigger after each outermost import from the two packages, when neither is half imported."""

    def __init__(self, trigger: str, follower: str) -> None:
        self.trigger, self.follower, self.is_watching = trigger, follower, True
        self.packages = {name.partition(".")[0] for name in (trigger, follower)}

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if not self.is_watching or self.follower in sys.modules or name.partition(".")[0] not in self.packages:
            return None
        spec = PathFinder.find_spec(name, path, target)
        if spec and isinstance(loader := spec.loader, SourceFileLoader):
            spec.loader = _WatchedLoader(loader, self)
        return spec

    def follow(self) -> None:
        if self.trigger in sys.modules:
            self.is_watching = False  # one try is enough
            # The program's own import must not fail because the follower lacks something, such as PyTorch.
            with suppress(ImportError):
                import_module(self.follower)


class _WatchedLoader(SourceFileLoader):
    def __init__(self, loader: SourceFileLoader, watcher: _Watcher) -> None:
        super().__init__(loader.name, loader.path)
        self.original, self.watcher = loader, watcher

    def exec_module(self, module: ModuleType) -> None:
        module.__loader__ = module.__spec__.loader = self.original  # type: ignore[union-attr]
        self.watcher.is_watching = False
        try:
            self.original.exec_module(module)
        finally:
            self.watcher.is_watching = True
        self.watcher.follow()
