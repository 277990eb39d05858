#!/bin/sh
# Runs its arguments: an emulator, with its options, and a cross-compiled test.
exec "$@"
