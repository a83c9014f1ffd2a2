#!/bin/sh
# Exits 0 exactly when this failure shows:
: @heading@
export LC_ALL=C CCACHE_DISABLE=1
# shellcheck disable=SC3045
ulimit -c 0
here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd) || exit 2
work=$(mktemp -d) || exit 2
trap 'rm -rf "$work"' EXIT
trap 'exit 2' HUP INT TERM
export TMPDIR="$work"
log=$work/log
cp -R "$here/." "$work/copy" && cd "$work/copy" || exit 2

check() (
: >"$log"
: @body@
)

: @check@
shown=$?
cat "$log"
if [ "$shown" -ne 0 ]; then
    echo 'The failure did not show.'
    exit 1
fi
echo 'The failure showed.'
