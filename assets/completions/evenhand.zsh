#compdef evenhand
# Written by `evenhand completions zsh`. A row is command|kind|word|help.
_evenhand_rows() {
  printf '%s\n' ROWS
}

_evenhand() {
  local -a rows offers fields kinds=(command argument)
  local at=evenhand word row
  rows=(${(f)"$(_evenhand_rows)"})
  for word in ${words[2,CURRENT-1]}; do
    row="$at|option|$word|"
    if [[ $kinds[1] == --* ]]; then
      kinds=(command argument)
    elif (( $rows[(I)${(b)row}*] )); then
      kinds=($word)
    else
      row="$at|command|$word|"
      (( $rows[(I)${(b)row}*] )) && at+=" $word"
    fi
  done
  [[ $kinds[1] != --* && $PREFIX == -* ]] && kinds=(flag option)
  for row in $rows; do
    fields=("${(@s:|:)row}")
    [[ $fields[1] == $at ]] && (( $kinds[(Ie)$fields[2]] )) && offers+=("$fields[3]${fields[4]:+:$fields[4]}")
  done
  if (( $#offers )); then
    compset -P '*,'
    if (( $offers[(Ie)*.toml] )); then
      offers[$offers[(Ie)*.toml]]=()
      _path_files -g '*.toml(-.)'
      [[ $PREFIX == */* ]] && _path_files -/
    fi
    _describe evenhand offers
  else
    _files
  fi
}

# It is either loaded from fpath at the first Tab, or sourced.
if [[ $funcstack[1] == _evenhand ]]; then _evenhand "$@"; else compdef _evenhand evenhand; fi
