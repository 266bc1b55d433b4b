"""What a repo needs to run on Inference Endpoints, whose transformers is too old for ECMAG and cannot be replaced."""

import shutil
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from ecmag.checkpoints.bundled import model_path
from ecmag.checkpoints.graphs import GraphFiles, find_graphs
from ecmag.errors import ECMAGError
from ecmag.hub.requirements import ENDPOINT_PACKAGES, requirements_text
from ecmag.hub.sources import PACKAGE, eager_source_files
from ecmag.inference.backends.graph_network import GraphNetwork
from ecmag.inference.classifier import Classifier

HANDLER, REQUIREMENTS, ARCHIVE = ENDPOINT_FILES = ("handler.py", "requirements.txt", "endpoint.zip")


def add_endpoint_files(folder: Path) -> None:
    """Give a staged model a handler, if it runs on the light path. No other can run there."""
    if (graphs := find_graphs(folder)) and _runs_from_graphs(folder):
        shutil.copyfile(PACKAGE / "hub" / HANDLER, folder / HANDLER)
        (folder / REQUIREMENTS).write_text(requirements_text(packages=ENDPOINT_PACKAGES))
        _write_archive(folder / ARCHIVE, graphs)


def _runs_from_graphs(folder: Path) -> bool:
    try:
        backend = Classifier(folder).backend
    except ECMAGError:  # a model for regression, say
        return False
    return isinstance(getattr(backend, "network", None), GraphNetwork)


def _write_archive(path: Path, graphs: GraphFiles) -> None:
    """An archive, because a folder named ecmag would hide the installed package from whoever works in the repo."""
    sources = [*eager_source_files("ecmag.serving.endpoint"), *PACKAGE.glob("LICENSE")]
    contents = {source: source.read_bytes() for source in sources}
    # The real one would register ECMAG with the host's transformers.
    contents[PACKAGE / "__init__.py"] = b""
    # The host's download can skip *.onnx. A checkpoint with no graphs uses a bundled model's, so these stand as those.
    contents |= {Path(model_path(), graph.name): graph.read_bytes() for graph in graphs}
    with ZipFile(path, "w") as archive:
        for place, content in sorted(contents.items()):
            # A ZipInfo has a fixed date, so the same files make the same archive.
            archive.writestr(ZipInfo(f"ecmag/{place.relative_to(PACKAGE).as_posix()}"), content)
