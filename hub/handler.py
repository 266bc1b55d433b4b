"""Serves this repo on Inference Endpoints, in ONNX Runtime. It does not use the transformers that is installed there.

endpoint.zip holds the part of ECMAG's source that this runs on, and the network's graphs.
"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any


class EndpointHandler:
    """Answers {"inputs": a comment or a list of them} with a list of labels and scores for each, best first."""

    def __init__(self, path: str = ".") -> None:
        self.source = TemporaryDirectory(prefix="ecmag-endpoint-")
        shutil.unpack_archive(Path(path, "endpoint.zip"), self.source.name)
        sys.path.insert(0, self.source.name)

        from ecmag.serving.endpoint import Endpoint

        self.endpoint = Endpoint(Path(path).resolve())

    def __call__(self, data: dict[str, Any]) -> list[Any]:
        return self.endpoint(data)
