# Snakemake looks for its default profile only here, beside the Snakefile.
# DVC decides what is stale, and workflow/scheduling.py tells Snakemake through file times alone.
rerun-triggers: [mtime]
ignore-incomplete: true
drop-metadata: true
# Snakemake's own lock outlives kill -9; the workflow takes one that does not.
nolock: true
scheduler: greedy
