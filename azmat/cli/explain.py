"""azmat explain: why one pair gets its score."""

import argparse
from pathlib import Path

from azmat.cli.model_options import add_model_options, model_from
from azmat.errors import AzmatError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("a", metavar="A", help="the first sentence, in quotes")
    parser.add_argument("b", metavar="B", help="the second sentence")
    view = parser.add_mutually_exclusive_group()
    view.add_argument("--json", action="store_true", help="print JSON")
    view.add_argument(
        "-o",
        "--output",
        metavar="PAGE.html",
        type=Path,
        help="write a self-contained page that also has both trees and a heat map",
    )
    add_model_options(parser)


def run(args: argparse.Namespace) -> None:
    from azmat.files import output_path, write_text
    from azmat.views.explanation import to_json, to_page

    page = args.output and output_path(args.output)
    # Also keeps a slip of the hand from replacing a model or a file of ratings.
    if page and (page.suffix.lower() not in (".html", ".htm") or page.is_dir()):
        raise AzmatError(f"{page}: -o writes a page, so name a file that ends in .html")
    explanation = model_from(args).explain(args.a, args.b)
    if page:
        write_text(page.resolve(), to_page(explanation))
        print(f"Score {explanation.score:.2f}. Wrote {page}")
    elif args.json:
        print(to_json(explanation))
    else:
        print(explanation)
