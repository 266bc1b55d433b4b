"""Upload a model, or its demo, to the Hugging Face Hub."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the arguments of `ecmag publish`."""
    parser.add_argument(
        "model",
        metavar="MODEL",
        nargs="?",
        help="a bundled model's name, a checkpoint's folder or a Hub id; without one, a Space has the default model",
    )
    parser.add_argument("repo_id", metavar="REPO_ID", help="owner/name on the Hub")
    parser.add_argument("--public", action="store_true", help="let anyone see the repo (default: private)")
    parser.add_argument("--dry-run", action="store_true", help="list the files, and send nothing")
    parser.add_argument("--space", action="store_true", help="publish the demo page as a Space, with the model in it")


def run(args: argparse.Namespace) -> None:
    """Publish, and list what was sent."""
    from ecmag.hub.endpoint_files import HANDLER
    from ecmag.hub.publish import publish

    result = publish(args.model, args.repo_id, private=not args.public, dry_run=args.dry_run, space=args.space)
    for name, size in result.files.items():
        print(f"{size:>13,}  {name}")
    if not args.space and HANDLER not in result.files:
        print(f"This model cannot run on Inference Endpoints. For an API, run: ecmag serve --model {args.repo_id}")
    repo = f"{'private' if result.private else 'public'} {'Space' if args.space else 'repo'}"
    if args.dry_run:
        print(f"Nothing was sent. These {len(result.files)} files would go to the {repo} {args.repo_id}.")
        return
    print(f"Published {len(result.files)} files to the {repo} {result.url}")
    if args.public and result.private:
        print("It was private before, and stays so. Its Settings page can make it, and its history, public.")
