#!/usr/bin/env bash
# Runs a notebook once for each line of a list, as a Slurm job array.
#
#   bash sweep.sh NB.ipynb RUNS.txt OUTDIR [SBATCH OPTION]...
#
# A line of RUNS.txt holds one run's parameters, such as `chunks=8 n=1048576`.
# Quote a value that has spaces. Blank lines and lines that start with # are skipped.
# Options go to sbatch: --gpus=1 asks for a card, and --wait waits for the end.
# Afterwards, `gpunb compare OUTDIR/*.ipynb` gathers the results.
set -euo pipefail

fail() {
  echo "sweep.sh: $*" >&2
  exit 2
}

# One task of the array. Slurm runs a copy of this script with these arguments.
if [ "${1:-}" = --task ]; then
  gpunb=$2 out=$3
  flags=()
  while IFS= read -r -d '' pair; do
    flags+=(-p "$pair")
  done < <(sed -n "${SLURM_ARRAY_TASK_ID}p" "$out/runs.txt" | xargs printf '%s\0')
  exec "$gpunb" run "$4" -o "$out/run-$SLURM_ARRAY_TASK_ID.ipynb" "${flags[@]}"
fi

[ $# -ge 3 ] || fail "usage: sweep.sh NB.ipynb RUNS.txt OUTDIR [SBATCH OPTION]..."
notebook=$1 list=$2 out=$3
shift 3
gpunb=$(command -v gpunb) || fail "gpunb isn't on the PATH"
[ -f "$notebook" ] || fail "there is no notebook $notebook"
[ -f "$list" ] || fail "there is no list of runs $list"
[ ! -e "$out/runs.txt" ] || fail "$out holds another sweep; name a new directory"

runs=$(LC_ALL=C sed -E '1s/^\xef\xbb\xbf//; s/\r$//; s/[[:space:]]*=[[:space:]]*/=/g; /^[[:space:]]*(#|$)/d' "$list")
[ -n "$runs" ] || fail "$list lists no runs"
while IFS= read -r run; do
  pairs=$(xargs printf '%s\n' <<<"$run" 2>/dev/null) || fail "$list: a quote isn't closed in: $run"
  ! grep -qv '^[[:alpha:]_][[:alnum:]_]*=' <<<"$pairs" || fail "$list: expected NAME=VALUE pairs in: $run"
done <<<"$runs"

# The tasks read this copy, so the list may be edited while they wait in the queue.
mkdir -p "$out"
out=$(realpath "$out")
printf '%s\n' "$runs" >"$out/runs.txt"
status=0
sbatch --job-name=gpunb --array="1-$(wc -l <"$out/runs.txt")" --output="${out//%/%%}/run-%a.log" "$@" \
  "$0" --task "$(realpath "$gpunb")" "$out" "$(realpath "$notebook")" || status=$?
# If Slurm refused the job, the directory is free for another try.
if [ $status != 0 ] && ! compgen -G "$out/run-*.log" >/dev/null; then rm "$out/runs.txt"; fi
exit $status
