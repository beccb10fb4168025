#!/usr/bin/env bash
# A scan in 16 shards under Slurm alone. A scan with Bonferroni's correction has a single stage.
set -euo pipefail
mkdir -p shards

# Take the memory and the time from: interloci scan study.bed --dry-run --shard 1/16 --threads 8
resources=(--cpus-per-task=8 --mem=8G --time=4:00:00)

# shellcheck disable=SC2016 # The job expands these variables.
array=$(sbatch --parsable "${resources[@]}" --array=1-16 --requeue --output=shards/%a.log --wrap \
  'interloci scan study.bed --shard $SLURM_ARRAY_TASK_ID/16 --threads $SLURM_CPUS_PER_TASK --out shards/scan')
# shellcheck disable=SC2016
sbatch "${resources[@]}" --dependency="afterok:${array%%;*}" --wrap \
  'interloci merge shards/scan --finish-within inf --threads $SLURM_CPUS_PER_TASK --out scan'
