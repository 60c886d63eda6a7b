- id: linkdiver
  name: linkdiver
  description: Check the links between the files of a repository, and their anchors, without the network
  entry: linkdiver check --no-store --no-external
  language: python
  files: (?i)\.(md|markdown|mdown|mkd|mkdn|mdx|ipynb|rst|adoc|asciidoc)$
  # One process then takes as many files as fit, and reads or requests each target once.
  require_serial: true

- id: linkdiver-online
  name: linkdiver (online)
  description: Check the links to other sites too
  entry: linkdiver check --no-store
  language: python
  files: (?i)\.(md|markdown|mdown|mkd|mkdn|mdx|ipynb|rst|adoc|asciidoc)$
  require_serial: true
