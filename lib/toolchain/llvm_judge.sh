#!/bin/sh
# llvm-reduce names each candidate in an argument, and the test expects it under its own name.
[ "${WHITTLE_IR_MOST:?}" -eq 0 ] || [ "$(wc -c <"$TMPDIR/tally")" -lt "$WHITTLE_IR_MOST" ] || exit 1
echo >>"$TMPDIR/tally"
job=$TMPDIR/job
rm -rf "$job" && cp -R . "$job" && cp "$1" "$job/${WHITTLE_IR_NAME:?}" && cd "$job" &&
    exec timeout -s KILL "${WHITTLE_IR_SECONDS:?}" sh -c "${WHITTLE_IR_TEST:?}" >/dev/null 2>&1
