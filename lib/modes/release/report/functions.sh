#!/bin/sh
# The functions of a release script. Each script gets the paragraphs that it uses, and sets these:
log=log limit=1 status=0

run() { # NAME LINE: leaves NAME.out, NAME.err and $status
    (
        # shellcheck disable=SC3045
        ulimit -S -t "$limit" && ulimit -f 65536 && sh -c "$2"
        exit $?
    ) </dev/null >"$1.out" 2>"$1.err"
    status=$?
}

run_in_copy() { # the same, where make finds nothing up to date
    copy=$(mktemp -d) && cp -R . "$copy" || exit 1
    (
        # shellcheck disable=SC3045
        cd "$copy" && ulimit -S -t "$limit" && GNUMAKEFLAGS=-s sh -c "$2"
        exit $?
    ) </dev/null >"$1.out" 2>"$1.err"
    status=$?
    rm -rf "$copy"
}

keep_last() { # NAME COUNT: the other lines are the build's
    tail -n "$2" "$1.out" >"$1.end" && mv "$1.end" "$1.out"
}

show() {
    { echo "$2 build, status $status:" && head -q -n 20 "$1.out" "$1.err"; } >>"$log"
}

stand_in() { # NAME COMPILER FLAGS PATTERN: a compiler for PATH, with the flags and without those
    rm -rf .stand-in && mkdir .stand-in || exit 1
    cat >".stand-in/$1" <<END
#!/bin/sh
for word; do shift; case \$word in $4) ;; *) set -- "\$@" "\$word" ;; esac; done
exec "$(command -v "$2")" "\$@" $3
END
    chmod +x ".stand-in/$1"
}

accept() { # OUTCOME...: a guard's run has to end in one of these ways
    if fails guard; then outcome=same-failure
    elif [ $status -ne 0 ]; then outcome=other-failure
    elif differs guard; then outcome=other-output
    else outcome=works
    fi
    case " $* " in *" $outcome "*) ;; *) exit 1 ;; esac
}
