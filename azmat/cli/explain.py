"""azmat explain: why one pair gets its score."""

import argparse
import json

from azmat.cli.options import model_from
from azmat.errors import AzmatError
from azmat.files import output_path, write_text
from azmat.views.explanation import to_page


def run_explain(args: argparse.Namespace) -> None:
    page = args.output and output_path(args.output)
    # Also keeps a slip of the hand from replacing a model or a file of ratings.
    if page and (page.suffix.lower() not in (".html", ".htm") or page.is_dir()):
        raise AzmatError(f"{page}: -o writes a page, so name a file that ends in .html")
    explanation = model_from(args).explain(args.a, args.b)
    if page:
        write_text(page.resolve(), to_page(explanation))
        print(f"Score {explanation.score:.2f}. Wrote {page}")
    else:
        print(
            json.dumps(explanation.to_dict(), indent=2, allow_nan=False)
            if args.json
            else explanation
        )
