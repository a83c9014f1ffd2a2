# bash completion for whittle. The names come from the program's own help, so they cannot go stale.

_whittle_commands() {
    "$1" --help | sed -n '/^Commands/,/^$/s/^  \([a-z]*\) .*/\1/p'
}

_whittle() {
    local program=$1 word=$2 previous=$3 command=() words i

    for ((i = 1; i < COMP_CWORD; i++)); do
        [[ ${COMP_WORDS[i]} != -- ]] || return
    done
    words=$(_whittle_commands "$program")
    if ((COMP_CWORD > 1)) && grep -qxF -- "${COMP_WORDS[1]}" <<<"$words"; then
        command=("${COMP_WORDS[1]}")
    fi

    if [[ $previous == --remove-pass ]]; then
        words=$("$program" --list-passes | cut -d' ' -f1)
    elif [[ $word == -* ]]; then
        words=$("$program" "${command[@]}" --help |
            sed -En '/^Options/,/^$/s/^  (-., )?(--[a-z-]+).*/\2/p')
    elif ((COMP_CWORD == 1)); then
        compopt -o filenames 2>/dev/null
        mapfile -t COMPREPLY < <(compgen -W "$words" -f -- "$word")
        return
    else
        return
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _whittle whittle
