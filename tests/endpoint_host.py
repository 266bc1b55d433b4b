"""Stands in for Inference Endpoints. Takes a repo's folder and a list of requests, and prints the answers."""

import importlib.util
import json
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

repo, requests = sys.argv[1], json.loads(sys.argv[2])


def answer(handler, request):
    try:
        return handler(request)
    except ValueError as error:
        return {"error": str(error)}


with TemporaryDirectory() as scratch:
    # As huggingface-inference-toolkit downloads a repo, and loads its handler.
    folder = shutil.copytree(repo, Path(scratch, "repository"), ignore=shutil.ignore_patterns("*onnx"))
    spec = importlib.util.spec_from_file_location("handler.EndpointHandler", folder / "handler.py")
    sys.path.insert(0, str(folder))
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    handler = module.EndpointHandler(str(folder))
    print(json.dumps([answer(handler, request) for request in requests]))

ours = [module.__file__ for name, module in sys.modules.items() if name.partition(".")[0] == "ecmag"]
assert all(file.startswith(handler.source.name) for file in ours), ours
assert "torch" not in sys.modules
