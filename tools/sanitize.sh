#!/usr/bin/env bash
# Runs the tests under AddressSanitizer and UBSan, with GCC on Linux and an ordinary R.
# An argument picks test files by name: tools/sanitize.sh properties
# The build stays in .library/sanitized, so a second run compiles only what has changed.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$PWD/.library/sanitized
mkdir -p "$work/nonneg" "$work/library"
tar c --exclude='*.o' --exclude='*.so' --exclude=Makevars \
  DESCRIPTION NAMESPACE LICENSE configure R src inst | tar x -C "$work/nonneg"

sanitizers='-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all'
cat > "$work/Makevars" <<MAKEVARS
CXX17 = ${CXX:-g++} $sanitizers
CXX17FLAGS = -O1 -g1 -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS
MAKEVARS
export R_LIBS="$work/library:$PWD/.library:${R_LIBS:-}"
R_MAKEVARS_USER="$work/Makevars" MAKEFLAGS="${MAKEFLAGS:--j$(nproc)}" \
  R CMD INSTALL --no-test-load --no-docs --no-byte-compile --library="$work/library" "$work/nonneg"

# R is not instrumented, so the run-time must be loaded first, and with it the C++ library whose
# exceptions it intercepts. R never frees all that it allocates, so leaks are not sought.
preload="$(g++ -print-file-name=libasan.so) $(g++ -print-file-name=libstdc++.so)"
LD_PRELOAD=$preload ASAN_OPTIONS=detect_leaks=0 UBSAN_OPTIONS=print_stacktrace=1 NOT_CRAN=true \
  Rscript -e 'testthat::test_dir("tests/testthat", filter = commandArgs(TRUE),' \
  -e '  package = "nonneg", load_package = "installed", reporter = "summary")' "${1:-.}"
