name: Benchmarks

on:
  push:
    branches: [main, master]
  pull_request:

permissions:
  contents: write # to push the history
  pull-requests: write # to comment

# An older job must not write over a newer one's comment. Every commit of the main line is measured.
concurrency:
  group: driftbook-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true

jobs:
  benchmarks:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # for the merge base and the order of commits

      - name: Install Driftbook
        shell: bash
        env:
          DRIFTBOOK_URL: "" # the address of Driftbook's tarball
        run: |
          curl --fail --silent --show-error --location "${DRIFTBOOK_URL:?set this variable to the address of the tarball}" |
            tar -xz -C "$RUNNER_TEMP"
          echo "$RUNNER_TEMP"/driftbook-cli-*/bin >> "$GITHUB_PATH"

      - name: Run the benchmarks
        run: |
          mkdir -p results
          @COMMAND@

      - name: Restore this job's earlier attempts
        if: github.event_name == 'pull_request'
        uses: actions/cache/restore@v4
        with:
          path: @FOLDER@/.driftbook
          key: driftbook-${{ github.job }}-${{ github.sha }}-${{ github.run_attempt }}
          restore-keys: driftbook-${{ github.job }}-${{ github.sha }}-

      - name: Judge the results
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: driftbook ci results --workspace @FOLDER@ --fail-on warning --since -7d --comment

      - name: Keep this attempt, so that a rerun can confirm or clear it
        if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        uses: actions/cache/save@v4
        with:
          path: @FOLDER@/.driftbook
          key: driftbook-${{ github.job }}-${{ github.sha }}-${{ github.run_attempt }}
