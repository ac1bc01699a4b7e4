# shellcheck shell=sh
# Sourced by the sections python, c and batches, from the repository's root.

tools/need ninja-build libbenchmark-dev
build=$PWD/build/race/bindings-$(basename "$CXX")
# shellcheck disable=SC2034  # used by the sections
programs=$build/bench/race/bindings
cmake --preset release -B "$build" --log-level=WARNING \
  -DLANEKEM_CLI=OFF -DLANEKEM_PROVIDER=OFF -DLANEKEM_TESTS=OFF >/dev/null
