# shellcheck shell=bash
# What the same-bits scripts share. They source this, and then work in a temporary folder.

variants=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# run NAME COMMAND...: runs a command line of `isobar run` in the folder NAME, and keeps its diagnostics.
run() {
    local folder=$work/$1
    shift
    mkdir -p "$folder/tmp"
    # Open MPI jobs that start together race for one session folder, unless each has its own TMPDIR.
    if ! (cd "$folder" && TMPDIR=$folder/tmp timeout 900 "$@" --out . >log 2>&1 </dev/null); then
        echo "FAILED: $*"
        tail -n 20 "$folder/log"
        return 1
    fi
    # A launcher forwards the notices of standard error in no fixed order with the rest.
    sed -n '/^Step 0/,/^Finished/p' "$folder/log" | grep -v '^Progress\|^note: ' >"$folder/diagnostics"
}

# same NAME OTHER: compares the state, the history and the diagnostics of two runs, byte for byte.
same() {
    local file
    for file in "$work/$1"/{state.h5,*.nc,diagnostics}; do
        if ! cmp "$file" "$work/$2/${file##*/}"; then
            echo "FAILED: $2 differs from $1"
            diff "$work/$1/diagnostics" "$work/$2/diagnostics" | head -n 8
            return 1
        fi
    done
    echo "same: $2"
}
