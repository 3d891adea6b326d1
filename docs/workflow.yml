# Copy this to .github/workflows/caseloom.yml, and set the two values under `env`.
name: Process models
on: [push, pull_request]
env:
  SPEC: models/claims.loom
  CASELOOM: git+https://github.com/OWNER/caseloom
permissions:
  contents: read
jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install "$CASELOOM"
      - run: caseloom fmt --check "$SPEC"
      - run: caseloom build "$SPEC" -o build/new --format github --junit build/junit.xml
      - if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        uses: actions/checkout@v4
        with:
          ref: ${{ github.base_ref }}
          path: base
      - name: Say what the pull request changes
        if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        continue-on-error: true
        run: |
          caseloom build "base/$SPEC" -o build/old || true
          caseloom diff build/old build/new --format markdown >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: models
          path: |
            build/new
            build/junit.xml
