#!/bin/bash
# Estimates the speed of the NEON inner loops with llvm-mca. These are a model's figures with every
# load hitting the first cache, not measurements. Run it from the repository's root.
set -euo pipefail

llvm=/usr/lib/llvm-19/bin
cores=(cortex-a55 neoverse-n1 neoverse-v2)
bazel=$(command -v bazel || echo ~/.cache/lockstep/bin/bazel)
flags=(--platforms=//tools/toolchain:aarch64 '--ui_event_filters=-info,-warning' --noshow_progress)

# Prints the longest loop of the tile in an archive, without its closing branch.
inner_loop() {
  "$llvm/llvm-objdump" --disassemble --demangle --no-show-raw-insn --mattr=+dotprod "$1" |
    awk -v tile="$2>(" '
      /^[0-9a-f]+ </ { inside = index($0, "MultiplyTile") && index($0, tile); next }
      inside && NF > 1 {
        line_of["0x" substr($1, 1, length($1) - 1)] = ++count
        if ($2 ~ /^b\./ && $3 in line_of && count - line_of[$3] > last - first) {
          first = line_of[$3]
          last = count
        }
        $1 = ""
        text[count] = $0
      }
      END { for (i = first; i < last; ++i) print text[i] }'
}

multiply_adds() {
  awk '$1 == "fmla" { n += 4 } $1 ~ /^smull/ { n += 8 } $1 == "sdot" { n += 16 } END { print n }'
}

cycles() {
  "$llvm/llvm-mca" -mtriple=aarch64 -mcpu="$1" -iterations=100 |
    awk '/^Total Cycles/ { print $3 / 100 }'
}

printf '%-34s' 'multiply-adds per cycle, estimated'
printf '%14s' "${cores[@]}"
echo
while read -r library product rows panels; do
  "$bazel" build "${flags[@]}" "//optimized:${library}_kernels" 2>/dev/null
  loop=$(inner_loop "bazel-bin/optimized/lib${library}_kernels.a" "${product}Product, $rows, $panels")
  [[ -n $loop ]] || { echo "$library has no $product tile of $rows x $panels" >&2; exit 1; }
  printf '%-34s' "$library $product, $rows x $panels panels"
  for core in "${cores[@]}"; do
    awk -v work="$(multiply_adds <<<"$loop")" -v cycles="$(cycles "$core" <<<"$loop")" \
      'BEGIN { printf "%14.1f", work / cycles }'
  done
  echo
done <<'TILES'
neon Float 6 2
neon Float 1 4
neon Int8 4 1
neon Int8 1 4
neon_dot Int8 6 2
neon_dot Int8 1 4
TILES
