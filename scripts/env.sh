# shellcheck shell=bash
# Sourced by the other scripts: finds the checkout, and the tools that scripts/setup installed.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/drtopt
export PYTHONPATH=$root/tests
PATH=$cache/bin:$cache/venv/bin:$PATH
