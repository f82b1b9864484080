# shellcheck shell=bash
# Written by `evenhand completions bash`. A row is command|kind|word|help.
_evenhand_rows() {
  printf '%s\n' ROWS
}

_evenhand() {
  local rows at=evenhand word kinds='command|argument' current=${COMP_WORDS[COMP_CWORD]} before=''
  rows=$'\n'$(_evenhand_rows)
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if [[ $kinds == --* ]]; then
      # bash parts --suite=bbq at the equals sign.
      [[ $word == = ]] || kinds='command|argument'
    elif [[ $rows == *$'\n'"$at|option|$word|"* ]]; then
      kinds=$word
    elif [[ $rows == *$'\n'"$at|command|$word|"* ]]; then
      at+=" $word"
    fi
  done
  [[ $current == = ]] && current=''
  [[ $kinds != --* && $current == -* ]] && kinds='flag|option'
  [[ $current == *,* ]] && before=${current%,*},
  COMPREPLY=()
  while IFS= read -r word; do
    if [[ $word == '*.toml' ]]; then
      for word in "${current#"$before"}"*.toml; do
        [[ -f $word ]] && COMPREPLY+=("$before$word")
      done
    elif [[ $before$word == "$current"* ]]; then
      COMPREPLY+=("$before$word")
    fi
  done < <(grep -E "^$at\|($kinds)\|" <<<"$rows" | cut -d '|' -f 3)
  return 0
}

complete -o default -F _evenhand evenhand
