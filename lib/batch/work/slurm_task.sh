#!/bin/sh
# One task of a job array of `whittle batch --slurm`. MOST_JOBS is 0 where there is no limit.
# Arguments: FOLDER SHARDS MOST_JOBS PROGRAM SUBCOMMAND ARGUMENT...
folder=$1 shards=$2 most_jobs=$3 program=$4 subcommand=$5
shift 5
jobs=${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}
[ "$most_jobs" -eq 0 ] || [ "$jobs" -le "$most_jobs" ] || jobs=$most_jobs
[ -w "$TMPDIR" ] || unset TMPDIR
cd "$folder" || exit
exec "$program" "$subcommand" --shard="$((SLURM_ARRAY_TASK_ID + 1))/$shards" --jobs="$jobs" "$@"
