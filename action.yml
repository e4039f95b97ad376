name: judge check
description: Fails unless every solution that a problem ships gets its expected verdict.

inputs:
  args:
    description: The arguments of `judge check`. Quotes keep words together, and nothing is expanded.
    default: ""
  working-directory:
    description: The folder in which to run it.
    default: .

runs:
  using: composite
  steps:
    - name: Name this build of judge
      id: build
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        # hashFiles cannot see outside the workspace.
        files=$(find Cargo.toml Cargo.lock grader -type f | LC_ALL=C sort)
        hashes=$(tr '\n' '\0' <<<"$files" | xargs -0 git hash-object --no-filters)
        libc=$(getconf GNU_LIBC_VERSION 2>/dev/null || true)
        hash=$(git hash-object --stdin <<<"$files $hashes $libc")
        echo "key=judge-$RUNNER_OS-$RUNNER_ARCH-$hash" >>"$GITHUB_OUTPUT"
        echo "root=$RUNNER_TEMP/judge-$hash" >>"$GITHUB_OUTPUT"

    - id: cache
      uses: actions/cache/restore@v5
      with:
        key: ${{ steps.build.outputs.key }}
        path: ${{ steps.build.outputs.root }}

    - name: Build judge
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        ROOT: ${{ steps.build.outputs.root }}
      run: |
        # In this folder, a rust-toolchain.toml of the workspace does not apply.
        cd "$GITHUB_ACTION_PATH"
        needed=$(sed -n 's/^rust-version = "\(.*\)".*/\1/p' Cargo.toml)
        found=$(rustc --version | cut -d ' ' -f 2 || true)
        if ! printf '%s\n' "$needed" "$found" | sort --check=quiet --version-sort; then
          if ! command -v rustup >/dev/null; then
            echo "::error::judge needs Rust $needed or rustup on the runner."
            exit 1
          fi
          rustup toolchain install "$needed" --profile minimal --no-self-update
          export RUSTUP_TOOLCHAIN=$needed
        fi
        cargo install --locked --path grader --root "$ROOT"

    # actions/cache alone would save nothing when the gate fails.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        key: ${{ steps.build.outputs.key }}
        path: ${{ steps.build.outputs.root }}

    - name: judge check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ROOT: ${{ steps.build.outputs.root }}
        ARGS: ${{ inputs.args }}
      run: |
        echo "$ROOT/bin" >>"$GITHUB_PATH"
        # xargs splits words and obeys quotes, but runs nothing that they say.
        lines=$(xargs printf '%s\n' check <<<"$ARGS")
        words=()
        while IFS= read -r word; do words+=("$word"); done <<<"$lines"
        "$ROOT/bin/judge" "${words[@]}"
