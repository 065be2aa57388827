"""`azmat share`."""

import argparse
from pathlib import Path

from azmat.errors import AzmatError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    cache = parser.add_mutually_exclusive_group()
    cache.add_argument("--cache", type=Path, metavar="DIR", help="a cache on a shared disk")
    cache.add_argument("--leave-cache", action="store_true", help="go back to a private cache")
    parser.add_argument("--remote", metavar="URL", help="a folder, or s3://BUCKET/PATH")
    parser.add_argument("--group", help="the Unix group that may use the folder")
    parser.add_argument("--endpoint", metavar="URL", help="an S3-compatible server's address")


def run(args: argparse.Namespace) -> None:
    from azmat.workspace.create import adapt_to_git, require_workspace
    from azmat.workspace.sharing import leave_cache, needs_umask, share_cache, share_remote

    if not (args.cache or args.remote or args.leave_cache):
        raise AzmatError("say what to share: --cache DIR, --remote URL, or both")
    require_workspace()
    adapt_to_git()
    if args.leave_cache:
        leave_cache()
        print("This workspace now caches in .dvc/cache. What it put in the shared one stays there.")
    if args.cache:
        share_cache(args.cache, args.group)
        print(f"This workspace now caches in {args.cache}; its group can read all that is there.")
    if args.remote:
        share_remote(args.remote, args.group, args.endpoint)
        print(f"`dvc push` and `dvc pull` now use {args.remote}. Commit .dvc/config.")
    for place in filter(None, (args.cache, args.remote)):
        if Path(place).is_dir() and needs_umask(Path(place)):
            print(f"{place} has no default ACL, so each member needs `umask 002` to share it.")
