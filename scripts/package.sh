# shellcheck shell=bash
# What `./x package` makes of the built programs. tauri.conf.json names the staged files that the .deb takes.

STAGE=.deps/package

# The licence of everything that is compiled into the programs or shipped beside them.
third_party_notices() {
  local folder file
  {
    cargo tree --locked --edges normal --prefix none --format '{p}' | awk '{ print $1 "-" substr($2, 2) }' | sort -u |
      while read -r folder; do
        compgen -G "${CARGO_HOME:-$HOME/.cargo}/registry/src/*/$folder" | head -1 || true
      done
    npm ls --omit=dev --all --parseable | tail -n +2
    echo node_modules/@duckdb/node-bindings
  } | while read -r folder; do
    find "$folder" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) | sort |
      while read -r file; do
        printf '\n==== %s: %s ====\n\n' "${folder##*/}" "${file##*/}"
        cat "$file"
      done
  done
}

# stage BINARIES: the folders lib and share, as they lie beside bin when installed.
stage() {
  local driftbook=$1/driftbook share=$STAGE/share
  rm -rf $STAGE
  mkdir -p $STAGE/lib/driftbook $share/{doc/driftbook,bash-completion/completions,zsh/vendor-completions,fish/vendor_completions.d}
  cp .deps/duckdb/libduckdb.* $STAGE/lib/driftbook/
  "$driftbook" completions bash >$share/bash-completion/completions/driftbook
  "$driftbook" completions zsh >$share/zsh/vendor-completions/_driftbook
  "$driftbook" completions fish >$share/fish/vendor_completions.d/driftbook.fish
  "$driftbook" manual $share/man/man1
  gzip -9n $share/man/man1/*.1
  cp -R README.md CHANGELOG.md LICENSE-APACHE LICENSE-MIT docs $share/doc/driftbook/
  third_party_notices | gzip -9n >$share/doc/driftbook/THIRD-PARTY.gz
}

# tarball BINARIES: the command line alone.
tarball() {
  local version name folder=$1/bundle/tar
  version=$("$1/driftbook" --version)
  name=driftbook-cli-${version##* }-$(uname -s | tr '[:upper:]' '[:lower:]')-$(uname -m)
  rm -rf "$folder"
  mkdir -p "$folder/$name/bin"
  cp "$1/driftbook" "$folder/$name/bin/"
  cp -R $STAGE/lib $STAGE/share "$folder/$name/"
  tar -C "$folder" --numeric-owner -czf "$folder/$name.tar.gz" "$name"
  rm -r "${folder:?}/$name"
  say "made $folder/$name.tar.gz"
}

# try_installed PREFIX: from nothing to a report, with only what the package holds.
try_installed() {
  local scratch file
  scratch=$(mktemp -d)
  for file in share/man/man1/driftbook.1.gz share/bash-completion/completions/driftbook share/doc/driftbook/docs/tour.md; do
    [[ -s $1/$file ]] || fail "the package lacks $file"
  done
  (
    cd "$scratch"
    env -i HOME="$scratch" "$1/bin/driftbook" demo
    env -i HOME="$scratch" "$1/bin/driftbook" notebook export checkout-slowdown --to report.md
  ) >/dev/null
  grep -q 'Checkout slowdown' "$scratch/report.md" || fail "the packaged command line exported no report"
  rm -r "$scratch"
}

# try_packages BINARIES
try_packages() {
  local unpacked libraries
  unpacked=$(mktemp -d)
  tar -C "$unpacked" -xzf "$1"/bundle/tar/*.tar.gz
  try_installed "$unpacked"/driftbook-cli-*
  if [[ $(uname) == Linux ]]; then
    libraries=$(ldd "$unpacked"/driftbook-cli-*/bin/driftbook)
    [[ $libraries != *webkit* && $libraries != *gtk* ]] || fail "the command line needs WebKit"
  fi
  if command -v dpkg-deb >/dev/null && [[ $(uname) == Linux ]]; then
    dpkg-deb --extract "$1"/bundle/deb/*.deb "$unpacked"
    try_installed "$unpacked/usr"
    env -i "$unpacked/usr/bin/driftbook-desktop" --version >/dev/null
    grep -q '^Exec=driftbook-desktop ' "$unpacked"/usr/share/applications/*.desktop || fail "the menu entry opens no window"
  fi
  rm -r "$unpacked"
}
