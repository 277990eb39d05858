#!/bin/bash
# `check` finds each wrong fast path: even with no hint, and passes its right twin when it follows that.
source tools/e2e/harness.sh
plain=port:$here/fast_paths.so

mapfile -t paths < <(LOCKSTEP_SHOW_PRINTS=1 "$lockstep" targets "$plain" 2>&1 | sed -n 's/^path: //p' | sort -u)
same "the number of paths" "${#paths[@]}" 40
for path in "${paths[@]}"; do
  export FAULT=${path%%:*}
  read -r operator mode _ <<<"${path#*:}"
  check=(check --filter "$operator $mode" --fail-fast)
  # Weights of -128 come only if they are promised.
  [[ $path != *minus128* ]] || check=(check --filter "$operator $mode values=minus128" --fail-fast)
  expect 1 'stopped at the first' "${check[@]}" --target "$plain"
  LABELS=1 RIGHT=1 expect 0 'none failed' "${check[@]}" --target "port:$here/fast_paths_traced.so"
done
