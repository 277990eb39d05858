#!/bin/bash
# A fast path that the gate suite never takes is a path that nobody checks. This fails unless the
# suite runs every line of the kernels, and every instance of a template, such as a tile size.
# Usage: lines_test.sh PATH_LABELS_PROGRAM
set -euo pipefail

llvm=/usr/lib/llvm-19/bin
program=$1 counts=$TEST_TMPDIR/counts

LLVM_PROFILE_FILE=$counts.raw "$program"
"$llvm/llvm-profdata" merge "$counts.raw" -o "$counts"
"$llvm/llvm-cov" export "$program" --instr-profile="$counts" --format=lcov |
  awk -F '[:,]' '
    $1 == "SF" { file = sub(/.*\/optimized\//, "optimized/", $2) ? $2 : "" }
    !file { next }
    $1 == "FNDA" && $2 == 0 { print "No case calls " $NF; ++missed }
    $1 == "DA" && $3 == 0 { print "No case runs " file ":" $2; ++missed }
    $1 == "DA" { ++lines }
    END { print lines + 0, "lines"; exit missed || !lines }' |
  "$llvm/llvm-cxxfilt"
