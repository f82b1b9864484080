#!/usr/bin/env bash
# One shard of an Evenhand audit, or the merge after them. The audit's arguments come in the environment, so this
# script is the same for every audit, and holds nothing of the user's.

readonly most_restarts=8
readonly folder=${EVENHAND_SLURM_FOLDER:?}
command=("${EVENHAND_SLURM_PROGRAM:?}")
for ((i = 0; i < ${EVENHAND_SLURM_WORDS:?}; i++)); do
  word=EVENHAND_SLURM_WORD_$i
  command+=("${!word}")
done
cd "${EVENHAND_SLURM_START:?}" || exit 2

if [[ ${EVENHAND_SLURM_ROLE:?} == merge ]]; then
  "${command[@]}" >"$folder/merged.json" && : >"$folder/merge.done"
  exit
fi

readonly shard=${SLURM_ARRAY_TASK_ID:?}
[[ -z ${SLURM_CPUS_PER_TASK:-} ]] || export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK
# Slurm ends or preempts a job by signalling all its processes. Evenhand then needs a moment to store what is in flight.
trap 'is_ended=1' TERM
# This comes shortly before the time limit.
trap 'is_out_of_time=1; kill -TERM "$!"' USR1
"${command[@]}" "--shard=$shard/${EVENHAND_SLURM_SHARDS:?}" "--store=$folder/stores/$shard" >/dev/null &
readonly child=$!
# A trapped signal cuts the wait short.
while kill -0 "$child" 2>/dev/null; do wait "$child"; done
wait "$child"
readonly code=$?

if ((code == 0)); then
  : >"$folder/$shard.done"
elif [[ -z ${is_ended:-} ]] && ((code > 128 || ${is_out_of_time:-0})) &&
  ((${SLURM_RESTART_COUNT:-0} < most_restarts)); then
  # Slurm requeues a task whose node fails, but not one that was killed or ran out of time.
  echo "Ended early, with code $code. Requeuing." >&2
  scontrol requeue "${SLURM_ARRAY_JOB_ID:?}_$shard"
fi
exit "$code"
