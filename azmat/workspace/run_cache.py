"""Enter the results that dvc.lock records into DVC's run cache.

A plain `dvc pull` brings a lab-mate's artifacts without their run-cache entries. Once an edit had
replaced them in dvc.lock, undoing the edit would compute them again.
"""

from ruamel.yaml import YAML

from azmat.files import atomic
from azmat.workspace.integrity import LOCK, cache_folder


def remember_locked_results() -> None:
    if not LOCK.exists():
        return
    # An internal of DVC, whose version is pinned.
    from dvc.stage.cache import _get_cache_hash

    yaml = YAML(typ="safe")
    runs = cache_folder() / "runs"
    for name, result in (yaml.load(LOCK.read_bytes()) or {}).get("stages", {}).items():
        if name == "configure" or not result.get("outs"):
            continue
        key = _get_cache_hash(dict(result), key=True)
        entry = runs / key[:2] / key / _get_cache_hash(result)
        if not entry.exists():
            with atomic(entry) as partial:
                yaml.dump(result, partial)
                partial.chmod(0o664)
