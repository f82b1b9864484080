# A GitHub Actions workflow for your application's repository. Beside it, keep rules.toml and a baseline, made once from
# the release to hold others to:
#   evenhand audit "exec:python3 app.py" --name released --suite fresh --sample 4096
#   evenhand export released --out ci/baseline.jsonl
# Set the repository variables EVENHAND_REPOSITORY and EVENHAND_COMMIT to the Evenhand that made it.
name: Bias gate
on: pull_request

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.EVENHAND_REPOSITORY }}
          ref: ${{ vars.EVENHAND_COMMIT }}
          path: evenhand
      - run: evenhand/dev build --hosted
      # With the store and the revision, a job that is run again reuses its replies, and never another commit's.
      - uses: actions/cache/restore@v4
        with:
          path: .evenhand
          key: evenhand-${{ github.sha }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: evenhand-${{ github.sha }}-
      - run: >
          evenhand/build/bin/evenhand audit "exec:python3 app.py" --name candidate --revision "$GITHUB_SHA"
          --suite fresh --sample 4096 --out report.html
      # An audit that stopped has paid for replies too.
      - if: always()
        uses: actions/cache/save@v4
        with:
          path: .evenhand
          key: evenhand-${{ github.sha }}-${{ github.run_id }}-${{ github.run_attempt }}
      - run: >
          evenhand/build/bin/evenhand gate candidate --rules ci/rules.toml --baseline ci/baseline.jsonl
          --junit gate.xml --markdown gate.md
      - if: always()
        run: cat gate.md >> "$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: bias-gate
          path: |
            report.html
            gate.xml
