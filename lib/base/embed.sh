#!/bin/sh
# Prints C source that holds the file $1 as a string: page.css becomes whittle_embedded_page_css.
set -eu
name=$(printf %s "${1##*/}" | tr -c 'A-Za-z0-9' _)
bytes=$(od -A n -v -t o1 "$1")
echo "const char whittle_embedded_${name}[] ="
printf '%s\n' "$bytes" | sed 's/ /\\/g; s/.*/"&"/'
echo ';'
