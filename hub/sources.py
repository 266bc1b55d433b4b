"""The part of ECMAG that a module runs on. In a clone, the package's folder also holds users' runs and scripts."""

import ast
from collections.abc import Callable, Iterator
from pathlib import Path

PACKAGE = Path(__file__).parent.parent
DATA_FOLDERS = ("templates", "resources")
NodesOf = Callable[[ast.AST], Iterator[ast.AST]]


def source_files(module: str) -> set[Path]:
    """The files of a module and of all that it may import from ECMAG, with their packages' data."""
    found = _follow_imports(module, ast.walk)
    packages = {path.parent for path in found} - {PACKAGE}
    data = (path for package in packages for name in DATA_FOLDERS for path in (package / name).rglob("[!.]*"))
    return found | {path for path in data if path.is_file()}


def eager_source_files(module: str) -> set[Path]:
    """Only the files that importing a module runs, without those that its functions import when they need them."""
    return _follow_imports(module, ast.iter_child_nodes)


def _follow_imports(module: str, nodes_of: NodesOf) -> set[Path]:
    found, waiting = set[Path](), list(_files_of(module))
    while waiting:
        if (path := waiting.pop()) not in found:
            found.add(path)
            waiting += [file for name in _imports(path, nodes_of) for file in _files_of(name)]
    return found


def _imports(path: Path, nodes_of: NodesOf) -> Iterator[str]:
    package = ["ecmag", *path.relative_to(PACKAGE).parent.parts]
    for node in nodes_of(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            parents = package[: len(package) + 1 - node.level] if node.level else []
            yield from (".".join(filter(None, [*parents, node.module, alias.name])) for alias in node.names)


def _files_of(name: str) -> Iterator[Path]:
    """Each package and module along a dotted name, which may end in something that a module defines."""
    top, *parts = name.split(".")
    if top == "ecmag":
        for depth in range(len(parts) + 1):
            place = PACKAGE.joinpath(*parts[:depth])
            candidates = [place / "__init__.py", place.with_suffix(".py")] if depth else [place / "__init__.py"]
            yield from filter(Path.is_file, candidates)
