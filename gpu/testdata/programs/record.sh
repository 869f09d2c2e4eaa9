#!/bin/bash
# Builds the named programs with nvcc, runs them on a card, and writes NAME.out: standard output, then the exit status.
# A program is NAME.cu, or a folder with a main.cu. Its first lines may give "// options:", "// args:" and "// stdin:".
for name in "${@%.cu}"; do (
  out=$PWD/$name.out main=$name.cu files=$name.cu program=$(mktemp)
  trap 'rm -f "$program"' EXIT
  if [ -d "$name" ]; then cd "$name" && main=main.cu files=$(ls | grep -E '\.(cu|cpp|c)$'); fi
  given() { sed -n "1,3s|^// $1: ||p" "$main"; }
  nvcc -arch=native $(given options) $files -o "$program" || exit
  given stdin | timeout 60 "$program" $(given args) >"$out"
  echo "[exit $?]" >>"$out"
) done
