name: linkdiver
description: Check the links of a site, a built folder or Markdown files, and annotate the broken ones.

inputs:
  check:
    description: URLs, a built folder, or files. Globs such as docs/**/*.md work. By default, `start` in linkdiver.toml.
    default: ""
  site:
    description: The name of a `[[site]]` in linkdiver.toml, in place of `check`. A matrix over it checks many sites.
    default: ""
  args:
    description: More options of `linkdiver check`, quoted as in a shell. Nothing in them is expanded.
    default: ""
  fail-on:
    description: The query that fails the step. `state:new` fails only on what the baseline did not have.
    default: ""
  webhook:
    description: A URL that is told when something is new or fixed. It may be empty, as a fork's secrets are.
    default: ""
  name:
    description: Steps with the same name share a baseline. By default it is made of the workflow, the job, `check` and `site`.
    default: ""
  save-baseline:
    description: "`true`, `false`, or `auto`: on a push, a schedule or a manual run of the default branch."
    default: auto

outputs:
  out:
    description: The folder with report.html and the run, for `linkdiver query`. The command is on the PATH.
    value: ${{ steps.prepare.outputs.out }}
  status:
    description: The exit status of `linkdiver check`.
    value: ${{ steps.check.outputs.status }}

# Inputs reach the scripts only as environment variables, so none of their text is ever run.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: "3.11"
        update-environment: false  # The job's own Python stays as it is.

    - name: Install linkdiver
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        home=$RUNNER_TEMP/linkdiver
        if [ ! -e "$home/bin/linkdiver" ]; then
          "$PYTHON" -P -m venv "$home/env"
          grep '==' "$GITHUB_ACTION_PATH/requirements.txt" > "$home/tested-versions.txt"
          "$home/env/bin/pip" install --quiet --constraint "$home/tested-versions.txt" "$GITHUB_ACTION_PATH"
          mkdir -p "$home/bin"
          ln -s "$home/env/bin/linkdiver" "$home/bin/"
        fi
        echo "$home/bin" >> "$GITHUB_PATH"

    - id: prepare
      name: Name the baseline
      shell: bash
      env:
        CHECK: ${{ inputs.check }}
        SITE: ${{ inputs.site }}
        NAME: ${{ inputs.name }}
        SAVE: ${{ inputs.save-baseline }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: |
        # If a branch saved its own run, its next push would find its broken links in the baseline, and pass.
        case $SAVE:$GITHUB_EVENT_NAME in
          true:* | false:*) ;;
          auto:schedule) SAVE=true ;;
          auto:push | auto:workflow_dispatch)
            if [ "$GITHUB_REF" = "refs/heads/$DEFAULT_BRANCH" ]; then SAVE=true; else SAVE=false; fi ;;
          auto:*) SAVE=false ;;
          *) echo "::error title=linkdiver::save-baseline must be auto, true or false"; exit 2 ;;
        esac
        case $SITE in
          .* | */* | *$'\n'*) echo "::error title=linkdiver::site must be the name of one [[site]]"; exit 2 ;;
        esac
        id=$(printf %s "${NAME:-$GITHUB_WORKFLOW/$GITHUB_JOB/$CHECK$SITE}" | cksum | cut -d ' ' -f 1)
        top=$RUNNER_TEMP/linkdiver/out-$id
        rm -rf "$top"
        printf '%s\n' "top=$top" "out=$top${SITE:+/sites/$SITE}" "key=linkdiver-$id-" "save=$SAVE" >> "$GITHUB_OUTPUT"

    - uses: actions/cache/restore@v6
      with:
        path: ${{ steps.prepare.outputs.out }}/runs
        key: ${{ steps.prepare.outputs.key }}${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: ${{ steps.prepare.outputs.key }}

    - id: check
      name: Check the links
      shell: bash
      env:
        CHECK: ${{ inputs.check }}
        SITE: ${{ inputs.site }}
        ARGS: ${{ inputs.args }}
        FAIL_ON: ${{ inputs.fail-on }}
        WEBHOOK: ${{ inputs.webhook }}
        TOP: ${{ steps.prepare.outputs.top }}
        OUT: ${{ steps.prepare.outputs.out }}
      run: |
        "$RUNNER_TEMP/linkdiver/env/bin/python" -P - > "$RUNNER_TEMP/linkdiver/words" <<'PYTHON' || exit 2
        import os, shlex, sys
        from glob import glob

        try:
            words, starts = (shlex.split(os.environ[name]) for name in ("ARGS", "CHECK"))
        except ValueError as error:
            sys.exit(f"::error title=linkdiver::Cannot read `args` or `check`: {error}")
        if {"--all", "--site"} & {word.partition("=")[0] for word in words}:
            sys.exit("::error title=linkdiver::A step checks one site. Name it in the input `site`, and use a matrix for more.")
        for flag, name in (("--site", "SITE"), ("--fail-on", "FAIL_ON"), ("--webhook", "WEBHOOK")):
            words += [flag, os.environ[name].strip()] if os.environ[name].strip() else []
        out = os.environ["TOP"]
        # With --baseline, the earlier run counts even if it began at another address, as a preview does.
        earlier = ["--baseline", out] if glob("runs/*.sqlite", root_dir=os.environ["OUT"]) else []
        starts = [path for start in starts for path in sorted(glob(start, recursive=True)) or [start]]
        print(*earlier, *words, "--out", out, "--keep", 1, "--format", "github", "--", *starts, sep="\0", end="\0")
        PYTHON
        words=()
        while IFS= read -r -d '' word; do words+=("$word"); done < "$RUNNER_TEMP/linkdiver/words"
        [ "${words[0]}" = --baseline ] || echo "There is no baseline yet, so every broken link counts as new."

        status=0
        linkdiver check "${words[@]}" || status=$?
        echo "status=$status" >> "$GITHUB_OUTPUT"
        # Only this run can have written a report. Without one, the latest run in OUT is the baseline.
        if [ -e "$OUT/report.html" ]; then
          echo stored=true >> "$GITHUB_OUTPUT"
          problems='verdict:broken,warning,unverified not:state:ignored,fixed { verdict }'
          linkdiver query "$OUT" "$problems" --format markdown >> "$GITHUB_STEP_SUMMARY"
        else
          echo "::error title=linkdiver::The links were not checked. The log says why."
          echo "## ⚠️ The links were not checked" >> "$GITHUB_STEP_SUMMARY"
        fi
        exit "$status"

    # This runs after a failure too, or tomorrow would call the same links new again.
    - if: ${{ !cancelled() && steps.check.outputs.stored == 'true' && steps.prepare.outputs.save == 'true' }}
      uses: actions/cache/save@v6
      with:
        path: ${{ steps.prepare.outputs.out }}/runs
        key: ${{ steps.prepare.outputs.key }}${{ github.run_id }}-${{ github.run_attempt }}
