# Save as .github/workflows/links-nightly.yml. Set the variables SITE_URL and LINKDIVER_GIT_URL in the repository.
name: Nightly links

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions: {}

jobs:
  check:
    runs-on: ubuntu-latest
    env:
      SITE_URL: ${{ vars.SITE_URL }}
      LINKDIVER_GIT_URL: ${{ vars.LINKDIVER_GIT_URL }}
      WEBHOOK: ${{ secrets.LINKS_WEBHOOK }}
    steps:
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install "git+$LINKDIVER_GIT_URL"

      - uses: actions/cache/restore@v4
        with:
          path: links/runs
          key: links-nightly-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: links-nightly-

      - name: Check the site
        run: >-
          linkdiver check "$SITE_URL" --out links --keep 1 --fail-on state:new --format markdown
          ${WEBHOOK:+--webhook "$WEBHOOK"} >> "$GITHUB_STEP_SUMMARY"

      # Also after a failure, or tomorrow would call the same links new again.
      - if: always()
        uses: actions/cache/save@v4
        with:
          path: links/runs
          key: links-nightly-${{ github.run_id }}-${{ github.run_attempt }}
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: link-report
          path: links/report.html
