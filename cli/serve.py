"""Answer over HTTP, as a JSON API in the Hub's text-classification format."""

import argparse

from ecmag.cli.options import add_model_options, load_classifier
from ecmag.errors import require_extra
from ecmag.serving.access import TOKEN_VARIABLE, read_token


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        help=f"the address to listen on (default: %(default)s); any other needs a token in ${TOKEN_VARIABLE}",
    )
    parser.add_argument("--port", type=int, default=8000, help="the port, or 0 for a free one (default: %(default)s)")
    add_model_options(parser)


def run(args: argparse.Namespace) -> None:
    """Serve until interrupted."""
    token = read_token(args.host)
    require_extra("aiohttp", "serve")

    from ecmag.serving.server import address_of, listen, serve

    # First, so that a port in use is reported before a large model is loaded.
    with listen(args.host, args.port) as listener:
        classifier, url = load_classifier(args), address_of(listener)
        access = "Requests need the token." if token else "Only this computer can use it."
        print(f"The API is at {url} until you press Ctrl+C, and its docs at {url}/docs. {access}", flush=True)
        serve(classifier, listener, token)
