# shellcheck shell=bash
# Sourced by the other scripts: finds the checkout, and the tools that scripts/setup installed.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/drtopt
export PYTHONPATH=$root/tests
PATH=$cache/bin:$cache/venv/bin:$PATH

# plugin_llvm LDC: prints the version of its LLVM, if it is one that drtopt supports and LDC can load plugins.
plugin_llvm() {
    [[ $("$1" --version) =~ LLVM\ (1[7-9]|2[0-2])\. && $("$1" --help) == *--plugin=* ]] || return 1
    # A plugin takes LLVM's symbols from its host, which has them in a shared library or exports its own.
    [[ $(ldd "$1" 2>&1) == *libLLVM* || $(nm -D "$1" 2>&1) == *" T LLVMGetVersion"* ]] && echo "${BASH_REMATCH[1]}"
}

# Prints the first ldc2 on the user's own PATH, if it can load plugins.
own_ldc() {
    local ldc
    ldc=$(type -aP ldc2 | grep -vxFm1 "$cache/bin/ldc2" || true)
    [[ $ldc ]] && plugin_llvm "$ldc" >/dev/null && echo "$ldc"
}
