#!/bin/bash
# Usage: embed_page.sh PAGE  Prints a header that holds the page, with each "@INCLUDE FILE" line
# replaced by that file.
set -euo pipefail

folder=$(dirname "$1")
printf '#pragma once\nnamespace lockstep {\ninline constexpr char kHtmlPage[] = R"page('
while IFS= read -r line; do
  if [[ $line == "@INCLUDE "* ]]; then
    cat "$folder/${line#@INCLUDE }"
  else
    printf '%s\n' "$line"
  fi
done <"$1"
printf ')page";\n}\n'
