#!/usr/bin/env bash
# Gradescope runs this once, when it builds the image. It installs only what is missing.
set -euo pipefail
cd "$(dirname "$0")"

missing=()
need() {
    command -v "$1" >/dev/null || missing+=("${@:2}")
}
# To allow another language, add a line with its command and its packages.
# judge export lists the languages here.
if ((${#missing[@]} > 0)); then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}"
fi

chmod +x judge
./judge --version
