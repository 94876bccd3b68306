#!/usr/bin/env bash
# Builds Isobar with and without optimisation, and shows that both give the same bits on every
# config in same-bits/. The debug build also checks its integer arithmetic for overflow.
set -euo pipefail
cd "$(dirname "$0")/../.."
source validate/machine/same-bits/common.sh

cargo build --locked
cargo build --locked --release
target=$(realpath "${CARGO_TARGET_DIR:-target}")

for config in "$variants"/*.nl; do
    name=$(basename "$config" .nl)
    for profile in release debug; do
        run "$name-$profile" "$target/$profile/isobar" run "$config" --device cpu --set nthreads=2
    done
    same "$name-release" "$name-debug"
done
echo "Debug and release builds agree."
