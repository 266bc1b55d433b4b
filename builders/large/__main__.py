"""Rebuild `large` on the bundled `small`. A step whose result is in the work folder is not run again."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import yaml
from safetensors.torch import save_file
from transformers import AutoModel

from ecmag.builders.bundled.encoder import LABSE
from ecmag.builders.bundled.stages import Build
from ecmag.builders.data import FIRE_LANGUAGES, DataFolder
from ecmag.builders.large import fire
from ecmag.builders.large.blending import fit_large
from ecmag.builders.large.lesson import write_lesson
from ecmag.builders.large.packing import trained_weights
from ecmag.builders.large.parts import write_card, write_parts
from ecmag.builders.large.runs import all_answers, kept_logits, train
from ecmag.checkpoints.bundled import DEFAULT_MODEL, LARGE
from ecmag.training.recipes import RECIPES


def main(argv: Sequence[str] | None = None) -> None:
    """Run the command line."""
    parser = argparse.ArgumentParser(
        prog="python -m ecmag.builders.large",
        description=__doc__,
        epilog="Other flags, such as --bf16, go to train.py.",
    )
    parser.add_argument("data", type=DataFolder, help="the data folder")
    parser.add_argument("--work", type=Path, default=Path("runs/bundled"), help="the model goes in its models/ folder")
    parser.add_argument("--fire", action="store_true", help="instead of writing it, fine-tune it on each FIRE split")
    args, flags = parser.parse_known_args(argv)
    data, work = args.data, args.work
    work.mkdir(parents=True, exist_ok=True)

    build, recipe = Build(data, LABSE, work), yaml.safe_load((RECIPES / f"{LARGE}.yaml").read_bytes())
    encoder, weights = work / build.encoder(), work / f"{LARGE}-weights.safetensors"
    if not weights.exists():
        write_lesson(data, build.spellings(), work)
        trained = train(work, LARGE, f"--recipe={LARGE}", f"--model_name_or_path={encoder}", *flags)
        save_file(trained_weights(trained, AutoModel.from_pretrained(encoder), recipe["low_rank"]), weights)

    if args.fire:
        print(fire.HEADER, *(fire.fire_row(data, work, language, flags) for language in FIRE_LANGUAGES), sep="\n")
        return
    dev = data.labelled("dev")
    blend = fit_large(dev, kept_logits(work, LARGE, "dev", dev.text), all_answers(DEFAULT_MODEL, dev.text))
    write_parts(weights, encoder, recipe, blend, work / "models" / LARGE)
    write_card(work / "models" / LARGE, data)


if __name__ == "__main__":
    main()
