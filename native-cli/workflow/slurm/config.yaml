# Needs `pip install snakemake-executor-plugin-slurm`. Add slurm_account or slurm_partition if your
# cluster wants them, and take the memory and the time from `interloci … --dry-run --shard 1/N`.
executor: slurm
jobs: 200
latency-wait: 60
default-resources:
  mem_mb: 8000
  # In minutes. A job that runs out of time is retried, and goes on from its checkpoint.
  runtime: 240
