#!/usr/bin/env bash
# Builds Isobar for 64-bit Arm on an x86-64 Debian, and shows under QEMU that NEON gives the pinned state hashes.
#
#   apt install gcc-aarch64-linux-gnu libc6-dev-arm64-cross mmdebstrap qemu-user
#   rustup target add aarch64-unknown-linux-gnu
#   validate/machine/arm.sh [PATTERN]
#
# It runs the configs of tests/hashes.txt that match PATTERN; by default the smaller reference cases,
# since QEMU is slow. With PRECISION=single it takes tests/hashes-single.txt. The exit status is 1 if a hash differs.
set -euo pipefail
cd "$(dirname "$0")/../.."
target=$(realpath -m "${CARGO_TARGET_DIR:-target}")
root=$target/arm-root
libraries=$root/usr/lib/aarch64-linux-gnu

if [[ ! -d $libraries ]]; then
    mkdir -p "$target"
    mmdebstrap --variant=extract --arch=arm64 --include=libopenmpi-dev,libhdf5-dev \
        "$(. /etc/os-release && echo "$VERSION_CODENAME")" "$root"
fi

# The build scripts take this machine's headers, which are of the same versions. The linker passes over its libraries.
search=$libraries/openmpi/lib:$libraries/hdf5/serial:$libraries:$root/lib/aarch64-linux-gnu
export OMPI_CC=aarch64-linux-gnu-gcc PKG_CONFIG_ALLOW_CROSS=1
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUSTFLAGS="-L $libraries/openmpi/lib -L $libraries/hdf5/serial \
    -C link-arg=-Wl,-L$libraries,-rpath-link=$search"
cargo build --release --locked --target aarch64-unknown-linux-gnu

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
status=0 count=0 precision=${PRECISION:-double}
[[ $precision == single ]] && pins=tests/hashes-single.txt usual='taylor|pulse|dcmip2012-2-0' || pins=tests/hashes.txt usual='reference/[^hj]'
while read -r hash config; do
    # As the tests run them.
    [[ $config == configs/* ]] && keys=(--set ndays=0 --set nmax=12) || keys=()
    qemu-aarch64 -L "$root" "$target/aarch64-unknown-linux-gnu/release/isobar" run "$config" "${keys[@]}" \
        --device cpu --set simd=neon --set "precision=$precision" --set output_frequency=0 --out "$work/$((++count))" >"$work/log" 2>&1 </dev/null || true
    if grep -q "^Finished.*state hash $hash" "$work/log"; then
        echo "same: $config"
    else
        echo "FAILED: $config should give $hash: $(tail -n 3 "$work/log")"
        status=1
    fi
done < <(grep -E '^[0-9a-f]{16} ' "$pins" | grep -E -- "${1:-$usual}")
echo "$count configs ran, in $SECONDS s."
((count > 0)) && exit $status
