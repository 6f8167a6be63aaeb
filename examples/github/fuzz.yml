# For an engine's .github/workflows/: fuzz each pull request for five minutes, and fail on anything
# that its base does not have. Set the repository variable QUARREL_REPOSITORY to the owner/name of
# your copy of quarrel.
name: fuzz
on: pull_request
permissions:
  contents: read

jobs:
  quarrel:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y git make
      - uses: actions/checkout@v4
        with:
          path: engine
          fetch-depth: 2
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.QUARREL_REPOSITORY }}
          path: quarrel
      - name: Build quarrel
        run: quarrel/scripts/packages build && make -C quarrel
      - name: Fuzz
        run: |
          build() { quarrel/build/quarrel build --repo engine --variant optimized,asan "$1"; }
          old=$(build HEAD^1)
          new=$(build HEAD)
          quarrel/build/quarrel fuzz js -t "$new" --baseline "$old" --time 5m --stop-on-finding
      - name: Report
        if: ${{ !cancelled() }}
        run: |
          quarrel/build/quarrel report --html quarrel-out/report.html \
            --junit quarrel-out/junit.xml
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: quarrel-out
          path: quarrel-out
