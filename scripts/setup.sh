# shellcheck shell=bash
# Shared by the other scripts: checks Rust, and installs the system packages that are missing.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit 1

say() { printf '%s\n' "$*" >&2; }
fail() { say "error: $*"; exit 1; }
has() { command -v "$1" >/dev/null 2>&1; }

require_rust() {
    local wanted found
    wanted=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
    has cargo || fail "Rust is not installed; get it from https://rustup.rs"
    found=$(rustc --version | cut -d ' ' -f 2)
    [ "$(printf '%s\n' "$wanted" "$found" | sort -V | head -n 1)" = "$wanted" ] ||
        fail "Rust $found is too old, and $wanted or later is needed; run: rustup update stable"
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

missing=()

# need CHECK APT DNF PACMAN BREW: notes this system's packages, unless the command CHECK succeeds.
need() {
    local packages
    eval "$1" >/dev/null 2>&1 && return
    if has apt-get; then packages=$2
    elif has dnf; then packages=$3
    elif has pacman; then packages=$4
    elif has brew; then packages=$5
    else fail "found none of apt, dnf, pacman and Homebrew; install what Debian calls: $2"
    fi
    read -r -a packages <<<"$packages"
    missing+=(${packages[@]+"${packages[@]}"})
}

install_missing() {
    [ ${#missing[@]} -gt 0 ] || return 0
    say "Installing what is missing: ${missing[*]}"
    if has apt-get; then
        as_root apt-get update -qq &&
            as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
    elif has dnf; then as_root dnf install -y "${missing[@]}"
    elif has pacman; then as_root pacman -S --needed --noconfirm "${missing[@]}"
    else brew install "${missing[@]}"
    fi >&2 || fail "could not install: ${missing[*]}"
    missing=()
}

need_build_tools() {
    require_rust
    if [ "$(uname)" = Linux ]; then
        need 'has cc' build-essential gcc base-devel ''
        need 'pkg-config --exists sdl2' 'pkg-config libsdl2-dev' 'pkgconf SDL2-devel' 'pkgconf sdl2' 'pkgconf sdl2'
    else
        # SDL is built from source here, and its build files are older than CMake 4 likes.
        need 'has cmake' cmake cmake cmake cmake
        export CMAKE_POLICY_VERSION_MINIMUM=3.5
    fi
}

need_virtual_display() {
    [ "$(uname)" = Linux ] || return 0
    need 'has Xvfb' xvfb xorg-x11-server-Xvfb xorg-server-xvfb ''
    need 'has xdotool' xdotool xdotool xdotool ''
    need 'has setxkbmap' x11-xkb-utils setxkbmap xorg-setxkbmap ''
}
