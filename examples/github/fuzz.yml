# For an engine's .github/workflows/: fuzz each change for five minutes, and fail on anything that
# is not listed in quarrel-accepted.txt. Set the repository variable QUARREL_REPOSITORY to the
# owner/name of your copy of quarrel.
name: fuzz
on: [push, pull_request]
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
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.QUARREL_REPOSITORY }}
          path: quarrel
      - name: Build quarrel
        run: quarrel/scripts/packages build && make -C quarrel
      - name: Fuzz
        run: |
          shell=$(quarrel/build/quarrel build --repo engine --variant optimized,asan)
          quarrel/build/quarrel fuzz js -t "$shell" --time 5m --stop-on-finding \
            --ignore engine/quarrel-accepted.txt
      - name: Report
        if: ${{ !cancelled() }}
        run: |
          quarrel/build/quarrel report --html quarrel-out/report.html \
            --junit quarrel-out/junit.xml --ignore engine/quarrel-accepted.txt
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: quarrel-out
          path: quarrel-out
