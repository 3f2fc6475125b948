name: CI
on:
  push: {branches: [main]}
  pull_request: {}
permissions: {contents: read}
concurrency: {group: "${{ github.workflow }}-${{ github.ref }}", cancel-in-progress: true}
jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
    - uses: actions/checkout@v4
      with: {persist-credentials: false}
    - uses: actions/setup-go@v5
      with: {go-version: 1.26.x, check-latest: true, cache: false}
    - uses: mamba-org/setup-micromamba@v2
      with: {init-shell: none}
    - run: sudo env "PATH=$PATH" .ci/run
