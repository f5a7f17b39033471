# SPDX-License-Identifier: Apache-2.0
# shellcheck shell=bash
# Completion for profpipe. It asks the program, so it also knows the stages of other plugins.

_profpipe_ask() {
  "${program/#\~\//$HOME/}" "$@" 2>/dev/null
}

_profpipe_stages() {
  _profpipe_ask --list-plugins | awk -v kind="${1-}" 'kind == "" || $2 == kind { print $1 }'
}

_profpipe_hooks() {
  local hook

  while read -r hook; do
    echo "$hook"
    _profpipe_ask --inspect "$hook" | sed -n 's/^  groups  *//p' | tr -s ', ' '\n'
  done < <(_profpipe_stages hook) | sort -u
}

_profpipe_assignments() {
  if [[ $1 == *.* ]]; then
    _profpipe_ask --inspect "${1%%.*}" |
      awk -F '[ :]+' -v stage="${1%%.*}" '/^  [^ ]+: / { print stage "." $2 "=" }'
  else
    _profpipe_stages | sed 's/$/./'
  fi
}

# Offers the lines of standard input that go on from $word, with $1 in front of each.
_profpipe_offer() {
  local line

  while IFS= read -r line; do
    [[ ${1-}$line != "$word"* ]] || COMPREPLY+=("${1-}$line")
  done
  [[ ${COMPREPLY[0]-} != *[.=] ]] || compopt -o nospace 2>/dev/null || true
}

_profpipe() {
  local program=$1 word=${COMP_WORDS[COMP_CWORD]} flag=${COMP_WORDS[COMP_CWORD - 1]}
  local commands command=() choices

  COMPREPLY=()
  # Bash makes three words of --flag=value.
  if [[ $word == = ]]; then
    word=
  elif [[ $flag == = ]]; then
    flag=${COMP_WORDS[COMP_CWORD - 2]}
  fi
  commands=$(_profpipe_ask --help | sed -n 's/^  profpipe \([a-z]*\) [A-Z].*/\1/p' | sort -u)
  if ((COMP_CWORD > 1)) && grep -qxF -e "${COMP_WORDS[1]}" <<<"$commands"; then
    command=("${COMP_WORDS[1]}")
  fi

  case $flag in
  --inspect) _profpipe_offer < <(_profpipe_stages) ;;
  --hooks) _profpipe_offer "${word%"${word##*,}"}" < <(_profpipe_hooks) ;;
  --set) _profpipe_offer < <(_profpipe_assignments "$word") ;;
  -o | --output) compopt +o default -o dirnames 2>/dev/null || true ;;
  *)
    choices=$(_profpipe_ask "${command[@]}" --help | awk -v flag="$flag=" \
      'index($1, flag) == 1 && /\|/ { sub(/.*=/, "", $1); gsub(/\|/, "\n", $1); print $1 }')
    if [[ -n $choices ]]; then
      _profpipe_offer <<<"$choices"
    elif [[ $word == -* ]]; then
      _profpipe_offer < <(_profpipe_ask "${command[@]}" --help |
        sed -n 's/^  \(-., \)\{0,1\}\(--[a-z-]*\).*/\2/p')
    elif ((COMP_CWORD == 1)) && [[ -n $word ]] && ! compgen -f -- "$word" >/dev/null; then
      # With no offer bash completes file names, which a command must not hide.
      _profpipe_offer <<<"$commands"
    fi
    ;;
  esac
}

complete -o default -F _profpipe profpipe
