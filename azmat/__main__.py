"""``python -m azmat``."""

from azmat.cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
