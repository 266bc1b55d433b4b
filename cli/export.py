"""Write a model as ONNX, checked against PyTorch."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the arguments of `ecmag export`."""
    parser.add_argument("model", metavar="MODEL", help="a bundled model, a checkpoint's folder or a Hub id")
    parser.add_argument(
        "-o", "--output", metavar="FOLDER", required=True, help="a new folder, which --model then takes"
    )
    parser.add_argument("--int8", action="store_true", help="store the encoder in 8 bits: much smaller, and no faster")


def run(args: argparse.Namespace) -> None:
    """Export, and say how close the result is."""
    from ecmag.export.onnx_export import export

    gap = export(args.model, args.output, int8=args.int8)
    print(f"Wrote {args.output}. On sample comments, its probabilities are within {gap:.1g} of PyTorch's.")
