#!/bin/sh
# `make report`: the real report or, where SemEval cannot be had, the sample's in its own folder.
set -u
python scripts/find_semeval.py
case $? in
0) exec snakemake --cores "$1" report ;;
3) ;;
*) exit 1 ;;
esac

set -e
azmat init sample-workspace --preset sample >/dev/null
# From one folder down, the default mirror would be looked for in the wrong place.
export AZMAT_MIRROR="${AZMAT_MIRROR:-$PWD/../shared/mirror}"
(cd sample-workspace && snakemake --cores "$1" report)
cat <<'END'

SemEval could not be had (see the top of this output), so this is NOT the real report.
The report on the model-labelled SAMPLE is sample-workspace/data/report/index.html
END
