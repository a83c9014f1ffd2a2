#!/bin/sh
# For a reducer: exits 0 if the files in the working directory show this:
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

bring() {
    [ -e "./$1" ] && return
    mkdir -p "$(dirname "./$1")" && cp "$here/$1" "./$1" || exit 2
}
: @extras@

check() (
: >"$log"
: @body@
: @guards@
)

: @check@
