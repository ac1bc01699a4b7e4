# shellcheck shell=sh
# Sourced by the race's scripts, from the repository's root.

# built NAME [VARIABLE=VALUE...]: builds one thing of bench/race/Makefile, and prints its path.
built() {
  name=$1
  shift
  make --silent --no-print-directory -C bench/race "path-of-$name" "$@"
}
