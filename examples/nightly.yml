# Save as .github/workflows/links-nightly.yml, and put in your site's address.
# OWNER/linkdiver@REF stands for linkdiver's repository on GitHub, and a tag or commit of it.
name: Nightly links

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions: {}

jobs:
  links:
    runs-on: ubuntu-latest
    steps:
      - id: links
        uses: OWNER/linkdiver@REF
        with:
          check: https://docs.bakery.test/
          fail-on: state:new
          webhook: ${{ secrets.LINKS_WEBHOOK }}  # optional

      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: link-report
          path: ${{ steps.links.outputs.out }}/report.html
