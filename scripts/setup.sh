# shellcheck shell=bash
# What `./x` installs. Each function does nothing, and needs no network, once its work is done.

BUILD_PACKAGES=(build-essential pkg-config libwebkit2gtk-4.1-dev libgtk-3-dev librsvg2-dev libxdo-dev
  libssl-dev libdbus-1-dev fonts-dejavu-core)
TEST_PACKAGES=(webkit2gtk-driver xvfb xauth xdotool faketime imagemagick dbus-x11 gnome-keyring openssl git golang-go)

say() { echo "x: $*" >&2; }

fail() {
  say "$@"
  exit 1
}

# sudo resets PATH and HOME, which hides a Rust or a Node that was installed for one user.
find_users_tools() {
  local home=$HOME folder
  if [[ -n ${SUDO_USER:-} ]] && command -v getent >/dev/null; then
    home=$(getent passwd "$SUDO_USER" | cut -d: -f6)
  fi
  if ! command -v cargo >/dev/null && [[ -x $home/.cargo/bin/cargo ]]; then
    export PATH=$home/.cargo/bin:$PATH RUSTUP_HOME=${RUSTUP_HOME:-$home/.rustup}
  fi
  if ! command -v node >/dev/null; then
    for folder in "$home"/.nvm/versions/node/*/bin "$home/.volta/bin"; do
      if [[ -x $folder/node ]]; then export PATH=$folder:$PATH; fi
    done
  fi
}

need_toolchains() {
  find_users_tools
  command -v cargo >/dev/null || fail "install Rust 1.95 or later (https://rustup.rs), then run this again"
  command -v npm >/dev/null || fail "install Node.js 20.19 or later with npm, then run this again"
}

has_apt() { command -v apt-get >/dev/null && command -v dpkg-query >/dev/null; }

apt_install() {
  local missing=() package as_root=()
  for package in "$@"; do
    [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --yes --no-install-recommends "${missing[@]}" >/dev/null
}

need_system_libraries() {
  if has_apt; then
    apt_install "${BUILD_PACKAGES[@]}"
  elif [[ $(uname) == Darwin ]]; then
    xcode-select --print-path >/dev/null 2>&1 || fail "install Apple's compilers: xcode-select --install"
  elif [[ $(uname) == Linux ]] && ! pkg-config --exists webkit2gtk-4.1 dbus-1 openssl 2>/dev/null; then
    fail "install a C compiler, pkg-config, and the headers of WebKitGTK 4.1, GTK 3, librsvg, D-Bus and OpenSSL
   Fedora: dnf install gcc pkgconf webkit2gtk4.1-devel librsvg2-devel dbus-devel openssl-devel
   Arch:   pacman -S base-devel webkit2gtk-4.1 librsvg dbus openssl"
  fi
}

need_node_modules() {
  local stamp=node_modules/.installed-lock.json
  if ! cmp -s package-lock.json $stamp; then
    say "installing the interface's packages"
    npm ci --silent >&2
    cp package-lock.json $stamp
  fi
}

# DuckDB's makers publish its library on npm. Compiling it instead takes half an hour.
need_duckdb() {
  need_node_modules
  local platform library found=
  platform=$(node --print 'process.platform + "-" + process.arch')
  mkdir -p .deps/duckdb
  for library in node_modules/@duckdb/node-bindings-"$platform"/{libduckdb.so,libduckdb.dylib}; do
    [[ -f $library ]] || continue
    found=yes
    cmp -s "$library" ".deps/duckdb/${library##*/}" || cp "$library" .deps/duckdb/
  done
  [[ -n $found ]] || fail "there is no prebuilt DuckDB for $platform; compile it in: cargo build --features bundled"
}

need_build_tools() {
  need_toolchains
  need_system_libraries
  need_duckdb
}

need_test_tools() {
  need_build_tools
  if has_apt; then
    apt_install "${TEST_PACKAGES[@]}"
  elif [[ $(uname) == Linux ]]; then
    local tool
    for tool in WebKitWebDriver Xvfb xdotool faketime import dbus-run-session gnome-keyring-daemon openssl go; do
      command -v $tool >/dev/null ||
        fail "the tests need $tool; on Debian the packages are ${TEST_PACKAGES[*]}"
    done
  fi
}

# need_python_tools NAME PACKAGE…: a Python environment in .deps/NAME, which the product never uses.
need_python_tools() {
  local folder=.deps/$1
  shift
  [[ $(cat "$folder/installed" 2>/dev/null) != "$*" ]] || return 0
  if ! python3 -c 'import ensurepip' 2>/dev/null; then
    has_apt || fail "install Python 3.11 or later with venv, then run this again"
    apt_install python3-venv
  fi
  say "installing $* in $folder"
  python3 -m venv --clear "$folder"
  "$folder/bin/pip" install --quiet --disable-pip-version-check "$@" >&2
  echo "$*" >"$folder/installed"
}

# The emulator would download its DuckDB extension, so that is installed from PyPI beforehand.
need_engines() {
  # OpenTelemetry's packages must be of one release, and pip finds none while the newest lacks a package.
  need_python_tools engines bqemulator==1.4.0 duckdb==1.5.5 duckdb-extension-spatial==1.5.5 numpy chdb-core \
    opentelemetry-{api,sdk,exporter-otlp}==1.45.1 opentelemetry-instrumentation-{fastapi,grpc}==0.66b1
  local folder=$PWD/.deps/engines
  [[ -d $folder/.duckdb ]] || HOME=$folder "$folder/bin/python" -c \
    'import duckdb, sys; duckdb.install_extension(sys.argv[1])' "$(find "$folder/lib" -name spatial.duckdb_extension)"
}

# need_conda_program NAME PROGRAM PACKAGE: a package of conda-forge in .deps/NAME, which the product never uses.
need_conda_program() {
  [[ ! -x .deps/$1/bin/$2 ]] || return 0
  command -v micromamba >/dev/null ||
    fail "the tests need $2: install micromamba, or put the program at .deps/$1/bin/$2"
  say "installing $3 in .deps/$1"
  micromamba create --yes --quiet --prefix "$PWD/.deps/$1" --channel conda-forge "$3" >&2
}

need_bench_tools() {
  need_test_tools
  need_python_tools peers duckdb==1.5.5 junitparser pyarrow apache-otava==0.8.0 scipy google-cloud-bigquery
  if has_apt && ! command -v go >/dev/null; then apt_install golang-go; fi
  [[ -x .deps/inferno/bin/inferno-diff-folded ]] || cargo install inferno --version 0.12.8 --locked \
    --no-default-features --features cli,multithreaded --bin inferno-diff-folded --root .deps/inferno
}
