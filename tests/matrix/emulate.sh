#!/usr/bin/env bash
# usage: emulate.sh PROGRAM [ARGS]
# A death test executes its argv[0] again, and the kernel may not know how to run an aarch64
# program. So argv[0] names this script, which remembers the program in the environment.
if [[ -z ${EMULATED_PROGRAM:-} ]]; then
  export EMULATED_PROGRAM=$1
  shift
fi
exec qemu-aarch64 -L /usr/aarch64-linux-gnu -0 "$0" "$EMULATED_PROGRAM" "$@"
