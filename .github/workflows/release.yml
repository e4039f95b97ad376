# A version tag makes a draft release. docs/install.md has the steps.
name: release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  version:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: The tag must be the version in Cargo.toml
        run: test "$GITHUB_REF_NAME" = "v$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)"

  linux:
    needs: version
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: rustup update --no-self-update stable && rustup default stable
      - run: pipx install 'maturin>=1.7,<2'
      - run: packaging/build
      - run: packaging/try
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.runner }}
          path: target/dist/judge*
          if-no-files-found: error

  other:
    needs: version
    strategy:
      matrix:
        include:
          - { runner: macos-15, system: macos-aarch64, executable: judge, format: gztar }
          - { runner: windows-2025, system: windows-x86_64, executable: judge.exe, format: zip }
    runs-on: ${{ matrix.runner }}
    env:
      SYSTEM: ${{ matrix.system }}
      EXECUTABLE: ${{ matrix.executable }}
      FORMAT: ${{ matrix.format }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: rustup update --no-self-update stable && rustup default stable
      - name: Link the C run-time statically, which Windows may lack
        if: runner.os == 'Windows'
        run: echo 'RUSTFLAGS=-C target-feature=+crt-static' >>"$GITHUB_ENV"
      - run: cargo build --locked --release --package judge
      - name: Pack
        run: |
          name=judge-${GITHUB_REF_NAME#v}-$SYSTEM
          mkdir "$name" target/dist
          cp -R "target/release/$EXECUTABLE" README.md LICENSE-MIT LICENSE-APACHE docs "$name"
          python packaging/notices.py >"$name/NOTICE"
          python -c 'import shutil, sys; shutil.make_archive(*sys.argv[1:])' "target/dist/$name" "$FORMAT" . "$name"
      - name: Judge a solution
        run: |
          judge=$PWD/target/release/$EXECUTABLE
          cd "$RUNNER_TEMP"
          mkdir tests
          echo 21 >tests/1.in
          echo 42 >tests/1.out
          echo 'print(int(input()) * 2)' >sol.py
          "$judge" run tests/ sol.py
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.runner }}
          path: target/dist/judge*
          if-no-files-found: error

  # Only this job may write, and it runs no code from the repository or its dependencies.
  draft:
    needs: [linux, other]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: sha256sum judge* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes judge* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
