import shutil

import pytest
from filelock import FileLock

from tests.pipeline.driver import Workspace, environment, sample_checkout
from tests.pipeline.small_cache import make_small_cache


@pytest.fixture(scope="session")
def origin(tmp_path_factory, worker_id):
    """A checkout in which one lab member has built the sample, committed and pushed. Read-only."""
    base = tmp_path_factory.getbasetemp()
    lab = (base if worker_id == "master" else base.parent) / "lab"
    with FileLock(f"{lab}.lock"):
        if not lab.exists():
            make_small_cache(lab / "cache")
            workspace = sample_checkout(lab / "origin", lab / "cache")
            workspace.run("azmat", "share", "--remote", lab / "remote")
            (lab / "build.log").write_text(workspace.run("snakemake", "--cores", "8", "report"))
            workspace.commit()
            workspace.run("dvc", "push", "--run-cache")
            (lab / "ready").touch()
    assert (lab / "ready").exists(), "the sample did not build; see the first failure"
    return Workspace(lab / "origin", environment() | {"AZMAT_CACHE": str(lab / "cache")})


@pytest.fixture
def scratch(tmp_path):
    """Each workspace holds its models, too much to leave behind."""
    yield tmp_path
    shutil.rmtree(tmp_path, ignore_errors=True)


@pytest.fixture
def clone(origin, scratch):
    """A lab-mate's fresh clone, at a path with spaces, after `dvc pull`."""
    workspace = origin.clone(scratch / "a lab mate's clone")
    workspace.run("dvc", "pull")
    return workspace
