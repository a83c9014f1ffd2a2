#!/bin/sh
# Runs llvm-reduce in a job. Older versions make only one round of their passes, or have no option
# for more.
printf %s "${WHITTLE_IR_JUDGE:?}" >"$TMPDIR/judge" && chmod +x "$TMPDIR/judge" &&
    : >"$TMPDIR/tally" || exit
rounds=$("${WHITTLE_IR_REDUCER:?}" --help | grep -o -e --max-pass-iterations=)
exec "$WHITTLE_IR_REDUCER" ${rounds:+"${rounds}5"} --test="$TMPDIR/judge" -o "$TMPDIR/reduced.ll" \
    "./${WHITTLE_IR_NAME:?}" >/dev/null 2>&1
