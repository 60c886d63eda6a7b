# Save as .github/workflows/links.yml. Set the variable LINKDIVER_GIT_URL, and put in your own build command.
name: Links

on:
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    env:
      LINKDIVER_GIT_URL: ${{ vars.LINKDIVER_GIT_URL }}
    steps:
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install "git+$LINKDIVER_GIT_URL"

      - uses: actions/checkout@v4
        with:
          ref: ${{ github.base_ref }}
      - name: Build and check the main branch
        run: |
          make site  # writes public/
          linkdiver check public --no-external --out "$RUNNER_TEMP/baseline" || [ $? = 1 ]

      - uses: actions/checkout@v4
      - name: Build the pull request, and fail on what it breaks
        run: |
          make site
          linkdiver check public --no-external --baseline "$RUNNER_TEMP/baseline" --fail-on state:new --format github
