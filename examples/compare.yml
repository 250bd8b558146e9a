# A GitHub Actions workflow that fails a pull request whose model answers worse than the released
# one. Copy it to .github/workflows/. It expects evals/study.toml, whose answers file holds the
# models `released` and `candidate`.
name: Compare models
on:
  pull_request:
    paths: ["evals/**"]
permissions:
  contents: read
jobs:
  compare:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
        working-directory: evals
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # Point this at wherever you keep blindpanel: a checkout, a wheel or your own index.
      - run: pip install ../tools/blindpanel

      # The log holds every score that was paid for, so a later run pays only for changed answers.
      - uses: actions/cache/restore@v4
        with:
          path: evals/study.duckdb*
          key: blindpanel-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: blindpanel-

      # Exit status: 0 passes, 5 is worse, 6 is undecided, 3 is unfinished, 2 or 4 needs a person.
      - name: Compare
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          GEMINI_API_KEY: ${{ secrets.GEMINI_API_KEY }}
        run: |
          blindpanel compare study.toml released candidate --margin 0.3 --run --format markdown | tee -a "$GITHUB_STEP_SUMMARY"

      - if: always()
        uses: actions/cache/save@v4
        with:
          path: evals/study.duckdb*
          key: blindpanel-${{ github.run_id }}-${{ github.run_attempt }}
