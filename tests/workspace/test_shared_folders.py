import grp
import os

import pytest

from azmat.workspace.sharing import _enter, _make_group_folder, needs_umask


def test_a_group_gets_old_and_new_subfolders_and_others_get_nothing(tmp_path):
    lab = tmp_path / "lab"
    (lab / "files").mkdir(parents=True)
    _make_group_folder(lab, grp.getgrgid(os.getegid()).gr_name)
    assert [folder.stat().st_mode & 0o2777 for folder in (lab, lab / "files")] == [0o2770] * 2
    if needs_umask(lab):
        pytest.skip("needs a file system with POSIX ACLs")
    before = os.umask(0o077)
    try:
        (lab / "files/new").mkdir()
    finally:
        os.umask(before)
    assert (lab / "files/new").stat().st_mode & 0o2777 == 0o2770


@pytest.mark.parametrize("mode", [0o2770, 0o700])
def test_run_cache_entries_are_open_to_the_group_only_in_a_shared_cache(tmp_path, mode):
    tmp_path.chmod(mode)
    before = os.umask(0o077)
    try:
        _enter(tmp_path, {"cmd": "true", "outs": [{"path": "out", "md5": "0" * 32}]})
    finally:
        os.umask(before)
    folders = [path for path in tmp_path.rglob("*") if path.is_dir()]
    assert [folder.stat().st_mode & 0o2777 for folder in folders] == [mode] * 3
