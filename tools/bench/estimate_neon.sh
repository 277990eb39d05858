#!/bin/bash
# Estimates the speed of the NEON inner loops with llvm-mca. These are a model's figures with every
# load hitting the first cache, not measurements.
set -euo pipefail
cd "$(dirname "$0")/../.."

llvm=/usr/lib/llvm-19/bin
cores=(cortex-a55 neoverse-n1 neoverse-v2)

# Usage: inner_loop TARGET PRODUCT ROWS PANELS. Prints the tile's longest loop, without its closing branch.
inner_loop() {
  "$llvm/llvm-objdump" --disassemble --demangle --no-show-raw-insn --mattr=+dotprod \
    "bazel-bin/tools/share/workers/$1" |
    awk -v product="$2" -v size=", $3, $4>(" '
      /^[0-9a-f]+ </ { inside = $0 ~ "MultiplyTile<.*" product && index($0, size); next }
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
  awk '$1 == "fmla" { n += 4 } $1 ~ /^sm(ull|lsl)/ { n += 8 } $1 == "sdot" { n += 16 } END { print n }'
}

cycles() {
  "$llvm/llvm-mca" -mtriple=aarch64 -mcpu="$1" -iterations=100 |
    awk '/^Total Cycles/ { print $3 / 100 }'
}

# Usage: rate CORE LOOP
rate() {
  awk -v work="$(multiply_adds <<<"$2")" -v cycles="$(cycles "$1" <<<"$2")" \
    'BEGIN { printf "%.1f", work / cycles }'
}

# Prints TARGET PRODUCT ROWS PANELS for the tallest tile, and for the widest that has one row.
tiles() {
  for target in $targets; do
    for product in Float Int8; do
      "$llvm/llvm-nm" --demangle "bazel-bin/tools/share/workers/$target" |
        grep -oP "MultiplyTile<.*$product.*, \K\d+, \d+(?=>\()" | tr -d , | sort -k1,1nr -k2,2nr |
        awk -v name="$target $product" 'NR == 1 || ($1 == 1 && !one_row++) { print name, $0 }'
    done
  done
}

targets=$(./lockstep targets | awk '/^\*.* under qemu-aarch64 / { print $2 }') # this builds the workers
printf '%-36s' 'estimated multiply-adds per cycle'
printf '%16s' "${cores[@]}"
echo
tiles | while read -r target product rows panels; do
  loop=$(inner_loop "$target" "$product" "$rows" "$panels")
  [[ -n $loop ]] || { echo "$target has no loop in its $product tile of $rows x $panels" >&2; exit 1; }
  arithmetic=$(grep -E 'fmla|smull|smlsl|sadalp|sdot' <<<"$loop")
  printf '%-36s' "$target ${product,,}, $rows x $((8 * panels)) outputs"
  for core in "${cores[@]}"; do
    printf '%16s' "$(rate "$core" "$loop") of $(rate "$core" "$arithmetic")"
  done
  echo
done | awk '{ line = $0; $1 = "" } !seen[$0]++ { print line }' # targets may share a loop
