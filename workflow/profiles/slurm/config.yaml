# snakemake --profile workflow/profiles/slurm report
# Threads, memory and run time come from azmat/workspace/recipes.py. Downloads run on this host.
executor: slurm
jobs: 20
local-cores: 2
latency-wait: 60
show-failed-logs: true
# default-resources:
#   slurm_account: your_account
#   slurm_partition: your_partition
# set-resources:
#   train_autoencoder:
#     runtime: 1440
