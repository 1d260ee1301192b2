# shellcheck shell=bash
# Sourced by each study. It finds Farside, and builds the study's program into the current folder.
set -euo pipefail
examples=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
PATH=${FARSIDE_BUILD:-$examples/../build}/bin:$PATH

build() {
    mpicc.mpich -O2 -g -o "$1" "$examples/$1.c"
}
