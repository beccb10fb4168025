#!/usr/bin/env bash
# A scan in 16 shards under Slurm alone. A scan with Bonferroni's correction has a single stage.
set -euo pipefail
mkdir -p shards

# shellcheck disable=SC2016 # The job expands these variables.
array=$(sbatch --parsable --array=1-16 --requeue --output=shards/%a.log --wrap \
  'interloci scan study.bed --shard $SLURM_ARRAY_TASK_ID/16 --out shards/scan')
sbatch --dependency="afterok:${array%%;*}" --wrap 'interloci merge shards/scan --finish-within inf --out scan'
