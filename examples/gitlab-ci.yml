# Add to .gitlab-ci.yml. Put in linkdiver's git URL, your own build command and folders, and your site's address.
.links:
  image: python:3.11
  before_script:
    - pip install "git+URL"
  artifacts:
    when: always
    paths: [links/report.html]
    reports:
      junit: links.xml

# This job builds the commit that the branch began at too, so it needs no cache or variable, and works in a fork.
links:
  extends: .links
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: 0
  script:
    - base=$(mktemp -d)
    - git worktree add --detach "$base" "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
    - (cd "$base" && make site && linkdiver check public --no-external --out links) || [ $? = 1 ]
    - make site  # builds docs/ into public/
    - >-
      linkdiver check public --source docs --no-external --out links
      --baseline "$base/links" --fail-on state:new --format junit > links.xml

# Give the project a pipeline schedule for this one.
nightly-links:
  extends: .links
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  cache:
    key: nightly-links
    paths: [links/runs]
    when: always  # After a failure too, or tomorrow would call the same links new again.
  script:
    - linkdiver check https://docs.bakery.test/ --out links --keep 1 --fail-on state:new --format junit > links.xml
