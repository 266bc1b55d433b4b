"""Putting a model, or its demo, on the Hugging Face Hub."""

from fnmatch import fnmatch
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from huggingface_hub import CommitOperation, CommitOperationAdd, CommitOperationDelete, HfApi, get_token
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, OfflineModeIsEnabled
from huggingface_hub.utils import httpx, validate_repo_id

from ecmag.checkpoints.files import GRAPH_FILES
from ecmag.checkpoints.locating import resolve_checkpoint
from ecmag.errors import ECMAGError
from ecmag.hub.endpoint_files import ARCHIVE, ENDPOINT_FILES
from ecmag.hub.staging import stage_model, stage_space

# Left from an earlier upload, these could be loaded in place of the new model.
SUPERSEDED = {"model": ("model.safetensors*", "model-*-of-*.safetensors", GRAPH_FILES), "space": ("model/*", "ecmag/*")}


class Publication(NamedTuple):
    """Where a repo is (None after a dry run), whether it is private, and the size of each file sent."""

    url: str | None
    private: bool
    files: dict[str, int]


def publish(
    model: str | PathLike[str] | None,
    repo_id: str,
    *,
    private: bool = True,
    token: str | None = None,
    dry_run: bool = False,
    space: bool = False,
) -> Publication:
    """Upload a model in one commit. With `space`, upload its demo, where None stands for the default model."""
    try:
        validate_repo_id(repo_id)
    except HFValidationError as error:
        raise ECMAGError(f"Expected a repo such as owner/name. {error}") from error
    if not (dry_run or token or get_token()):
        raise ECMAGError("Publishing needs a Hugging Face token that may write. Run `hf auth login`, or set HF_TOKEN.")
    checkpoint = None if model is None else resolve_checkpoint(model)
    api = HfApi(token=token)
    try:
        if "/" not in repo_id and not dry_run:
            repo_id = f"{api.whoami()['name']}/{repo_id}"  # the card's usage needs the whole id
        with TemporaryDirectory(prefix="ecmag-publish-") as scratch:
            folder = Path(scratch)
            if space:
                stage_space(checkpoint, folder)
            elif checkpoint:
                stage_model(checkpoint, repo_id, folder)
            else:
                raise ECMAGError("Name the model to publish, then the repo. Only a Space can do without a model.")
            files = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()}
            url, private = (None, private) if dry_run else _upload(api, files, repo_id, private=private, space=space)
            return Publication(url, private, {name: path.stat().st_size for name, path in files.items()})
    except HfHubHTTPError as error:
        status = error.response.status_code
        fix = "Check that the token is valid and may write there." if status in (401, 403) else "Nothing was published."
        reason = f"{status}, {error.server_message or error.response.reason_phrase}"
        raise ECMAGError(f"The Hub refused {repo_id} ({reason}). {fix}") from error
    except (httpx.TransportError, OfflineModeIsEnabled) as error:
        raise ECMAGError(f"Cannot reach {api.endpoint}. Check the connection and HF_HUB_OFFLINE. {error}") from error


def _upload(api: HfApi, files: dict[str, Path], repo_id: str, *, private: bool, space: bool) -> tuple[str, bool]:
    kind, sdk = ("space", "gradio") if space else ("model", None)
    url = api.create_repo(repo_id, repo_type=kind, space_sdk=sdk, private=private, exist_ok=True)
    # A repo that was already there keeps its visibility.
    repo = api.space_info(repo_id) if space else api.model_info(repo_id)
    if private and not repo.private:
        raise ECMAGError(
            f"{repo_id} is already public, so nothing was sent. Name another repo, or ask for a public one: "
            "--public when publishing, --hub_private_repo false when training."
        )
    earlier = {sibling.rfilename for sibling in repo.siblings or []} - files.keys()
    # A handler that came without our archive is the owner's own.
    superseded = [*SUPERSEDED[kind], *(ENDPOINT_FILES if ARCHIVE in earlier else ())]
    operations: list[CommitOperation] = [
        *(CommitOperationDelete(name) for name in earlier if any(fnmatch(name, glob) for glob in superseded)),
        *(CommitOperationAdd(name, path) for name, path in files.items()),
    ]
    api.create_commit(repo_id, operations, repo_type=kind, commit_message=f"Publish the ECMAG {kind}")
    return str(url), bool(repo.private)
