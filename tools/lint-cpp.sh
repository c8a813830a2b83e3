#!/usr/bin/env bash
# Runs clang-format and clang-tidy on the given files, or on all of src but the generated glue.
set -euo pipefail
cd "$(dirname "$0")/.."
files=("$@")
if [ ${#files[@]} -eq 0 ]; then
  mapfile -t files < <(find src -name '*.h' -o -name '*.cpp' ! -name RcppExports.cpp | sort)
fi
clang-format --dry-run --Werror "${files[@]}"

includes=$(Rscript -e 'source("tools/setup.R"); use_project_library()' \
  -e 'linked <- file.path(find.package(c("Rcpp", "RcppArmadillo")), "include")' \
  -e 'cat(paste("-isystem", c(R.home("include"), linked)))')
defines=$(grep -o -- '-D[^ ]*' src/Makevars.in | xargs)
printf '%s\n' "${files[@]}" | sed -n '/\.cpp$/p' | xargs -r -P "$(nproc)" -I FILE \
  clang-tidy --quiet FILE -- -std=c++17 -fopenmp -Wall -Wextra -fno-caret-diagnostics \
  -Isrc $defines $includes
