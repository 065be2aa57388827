# `snakemake --cores 8 report` builds everything. The stages themselves are in dvc.yaml.

import shutil
import sys

from snakemake.utils import min_version

min_version("9.27")

# In a checkout, its own source comes before any installed copy.
sys.path[:0] = [str(workflow.basedir), f"{workflow.basedir}/workflow"]
# Nor may this process write bytecode to a full disk: see workflow/stage.
sys.dont_write_bytecode |= shutil.disk_usage(".").free < 10**8


include: "workflow/rules/stages.smk"


# An included file cannot set this.
workflow.default_target = "report"
