#!/usr/bin/env bash
# prefix.sh check PREFIX | install PREFIX PACKAGE | uninstall PREFIX
# The package and its libraries go into a folder of their own, PREFIX/libexec/evenhand, and four links lead there.
# Nothing else under PREFIX is touched, so it may be ~/.local or /usr/local.
set -euo pipefail

prefix=$(realpath -ms -- "$2")
home=$prefix/libexec/evenhand
environment=$home/envs/evenhand
links=(
  bin/evenhand
  share/bash-completion/completions/evenhand
  share/zsh/site-functions/_evenhand
  share/fish/vendor_completions.d/evenhand.fish
)

refuse() {
  echo "error: $1" >&2
  exit 2
}

is_our_link() { [[ $(readlink "$prefix/$1") == "$environment/$1" ]]; }
is_our_home() { [[ -f $home/installed-by-evenhand ]]; }

check() {
  local link nearest
  [[ ! -e $home ]] || is_our_home || refuse "$home is there, and ./dev install did not make it. Move it, or name another PREFIX."
  for link in "${links[@]}"; do
    if [[ -e $prefix/$link || -L $prefix/$link ]] && ! is_our_link "$link"; then
      refuse "$prefix/$link is there, and ./dev install did not make it. Move it, or name another PREFIX."
    fi
  done
  for link in "${links[@]}" libexec/evenhand; do
    nearest=$(dirname "$prefix/$link")
    while [[ ! -e $nearest ]]; do nearest=$(dirname "$nearest"); done
    [[ -d $nearest && -w $nearest ]] || refuse "$nearest is not a folder that you can write to. Try ~/.local."
  done
}

install() {
  local link settings=${PIXI_HOME:-$HOME/.pixi}/config.toml package=$home/${1##*/}
  mkdir -p "$home/manifests"
  touch "$home/installed-by-evenhand"
  # With no manifest here, pixi would add to one of the user's own.
  echo "version = 1" >"$home/manifests/pixi-global.toml"
  rm -f "$home"/evenhand-*.conda
  cp "$1" "$package"
  # The user's mirrors and certificates apply.
  [[ ! -f $settings ]] || ln -sf "$settings" "$home/config.toml"
  PIXI_HOME=$home PATH=$PATH:$home/bin pixi global install --channel conda-forge --path "$package" >&2
  rm -f "$home/config.toml"
  for link in "${links[@]}"; do
    mkdir -p "$(dirname "$prefix/$link")"
    ln -sfn "$environment/$link" "$prefix/$link"
  done
  echo "Installed $("$prefix/bin/evenhand" --version) as $prefix/bin/evenhand"
  [[ :$PATH: == *:$prefix/bin:* ]] || echo "Add $prefix/bin to PATH."
}

uninstall() {
  local link
  is_our_home || refuse "./dev install put nothing in $prefix."
  for link in "${links[@]}"; do
    if is_our_link "$link"; then rm "$prefix/$link"; fi
  done
  rm -rf "$home"
}

case $1 in
  check) check ;;
  install)
    check
    install "$3"
    ;;
  uninstall) uninstall ;;
esac
