"""The options with which every command picks a model and points to the user's own resources."""

import argparse
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from azmat.model import Model

MODEL_HELP = (
    "entailment (the default), static (the fastest), contextual, static-1, contextual-1, "
    "encoder-cosine, a model of this workspace such as SUGA, or a file"
)


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", metavar="M", help=MODEL_HELP)
    add_resource_options(parser)
    add_composer_option(parser)


def add_composer_option(parser: argparse.ArgumentParser) -> None:
    text = "for a model made from your own composer: its Python file, which will be run"
    parser.add_argument("--composer", metavar="FILE", action="append", help=text)


def add_resource_options(
    parser: argparse.ArgumentParser, description: str = "only for a model trained with your own"
) -> None:
    group = parser.add_argument_group("resources", description)
    group.add_argument("--vectors", metavar="FILE", action="append", help="word vectors")
    group.add_argument("--parser", metavar="FOLDER", help="a parser's models")
    group.add_argument("--encoder", metavar="FOLDER", help="a sentence encoder in ONNX format")
    group.add_argument("--entailer", metavar="FOLDER", help="an entailment model's checkpoint")


def add_workers_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--workers",
        metavar="N",
        type=at_least_one,
        help="processes, of 1 to 1.5 GB each (default: for a large file one per core, up to 4)",
    )


def model_from(args: argparse.Namespace, name: str | None = None) -> "Model":
    from azmat.catalog import DEFAULT_MODEL
    from azmat.model import load

    roles = "vectors", "parser", "encoder", "entailer", "composer"
    own = {role: getattr(args, role) for role in roles}
    return load(name or args.model or DEFAULT_MODEL, **own)


def at_least_one(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)
