# Verifies a tree of runs in four shards. It expects tallwright as a submodule or a copy at tools/tallwright.
name: evidence
on: [push]
permissions:
  contents: read
jobs:
  verify:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: ./tools/tallwright
        with:
          paths: runs
          policy: evidence-policy.json
          shard: ${{ matrix.shard }}/4
          junit: results-${{ matrix.shard }}.xml
