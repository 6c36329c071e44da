#!/usr/bin/env bash
# Installs drtopt outside the checkout, in a path with a space, and runs a dub project with it.
#
#   installed.sh cargo|tarball CHECKOUT
set -euo pipefail
checkout=$2
scratch=$(mktemp -d -t 'drtopt install.XXXXXX')
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

if [[ $1 == cargo ]]; then
    # The files as they are now, committed or not.
    git init --quiet source
    git -C "$checkout" ls-files -z --cached --others --exclude-standard |
        tar -C "$checkout" --null --files-from=- --ignore-failed-read -c | tar -C source -x
    git -C source add --all
    git -C source -c user.name=test -c user.email=test@example.invalid commit --quiet --message=Snapshot
    # A cargo home that shares downloads with the real one, so that cargo's own checkout can be deleted too.
    mkdir cargo
    ln -s "${CARGO_HOME:-$HOME/.cargo}"/{registry,config.toml} cargo
    CARGO_HOME=$scratch/cargo DRTOPT_LLVM=19 CARGO_PROFILE_RELEASE_OPT_LEVEL=0 \
        cargo install --quiet --locked --git "file://${scratch// /%20}/source" --root first drtopt
    rm -rf source cargo
else
    mkdir first
    tar -C first --strip-components=1 -xf "$("$checkout/scripts/package" --no-build .)"
    test -s first/LICENSE-MIT
    grep -q '^inferno .*CDDL' first/LICENSE-DEPENDENCIES
fi

mv first 'moved here'
mkdir 'my project'
cd 'my project'
cp "$checkout"/tests/{hosts/Inputs/boxes.d,cli/Inputs/dub.sdl} .
# The whole-program build would make a Phobos for this copy of the plugin.
XDG_CACHE_HOME=$scratch/cache DUB_HOME=$scratch/dub '../moved here/bin/drtopt' --passes-only dub run -q -b release
