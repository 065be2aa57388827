"""`make learned`: name the two learned composers in params.yaml, where DVC reads them."""

import sys

from ruamel.yaml import YAML

from azmat.errors import AzmatError
from azmat.files import atomic
from azmat.workspace.params import PARAMS, load_params

LEARNED = {
    "learned-matrices": "workflow/composers/learned_matrices.py",
    "tree-lstm": "workflow/composers/tree_lstm.py",
}

try:
    present = load_params()["composers"]
except AzmatError as error:
    sys.exit(f"azmat: error: {error}")
if missing := {name: path for name, path in LEARNED.items() if name not in present}:
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 1000
    document = yaml.load(PARAMS)
    document.setdefault("composers", {}).update(missing)
    with atomic(PARAMS) as partial:
        yaml.dump(document, partial)
    print(f"Added {' and '.join(missing)} to `composers` in {PARAMS}.")
