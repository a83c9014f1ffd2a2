#!/bin/sh
# For a test.sh with guards, which leave a checker's reports in "$work/reports", one to a line.
work=.

allow() { # PATTERN LEAST [MOST]: so many reports may match, and those are then crossed off
    count=$(grep -Ec -e "$1" "$work/reports")
    [ "$count" -ge "$2" ] && [ "$count" -le "${3:-$count}" ] || exit 1
    grep -Ev -e "$1" "$work/reports" >"$work/rest"
    mv "$work/rest" "$work/reports"
}
