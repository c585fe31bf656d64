#!/usr/bin/env bash
# Builds the Debian package, and prints its path. It needs `cargo install cargo-deb`, and takes
# cargo-deb's arguments, such as `--output`.
set -euo pipefail
cd "$(dirname "$0")/.."

cargo build --profile dist --locked
rota=${CARGO_TARGET_DIR:-target}/dist/rota
# The package's assets in Cargo.toml name this folder.
made=target/manual
rm -rf "$made"
"$rota" man "$made"
for shell in bash zsh fish; do "$rota" completions "$shell" >"$made/rota.$shell"; done
exec cargo deb --profile dist --locked --no-build "$@"
