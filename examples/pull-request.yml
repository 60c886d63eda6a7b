# Save as .github/workflows/links.yml, and put in your own build command, folders and default branch.
# OWNER/linkdiver@REF stands for linkdiver's repository on GitHub, and a tag or commit of it.
# It needs no variable, secret or right to write, so it works on pull requests from forks.
name: Links

on:
  pull_request:
  # These make the baseline that pull requests are compared with. GitHub drops a cache that is unused for a week.
  push:
    branches: [main]
  schedule:
    - cron: "17 2 * * 1,4"

permissions:
  contents: read

jobs:
  links:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: make site  # builds docs/ into public/

      - uses: OWNER/linkdiver@REF
        with:
          check: public
          args: --source docs --no-external
          fail-on: state:new
