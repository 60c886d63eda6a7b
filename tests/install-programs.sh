#!/bin/sh
# Gets the system programs that some tests need. Without them, those tests are skipped.
missing=""
need() {
    package=$1
    shift
    for program in "$@"; do
        command -v "$program" >/dev/null && return
    done
    missing="$missing $package"
}
need chromium chromium chromium-browser google-chrome
need firefox-esr firefox-esr firefox
need redis-server redis-server
need xvfb Xvfb
[ -z "$missing" ] && exit 0

[ "$(id -u)" = 0 ] || sudo=sudo
if command -v apt-get >/dev/null; then
    echo "Installing with apt, for the tests:$missing"
    # shellcheck disable=SC2086
    $sudo apt-get update -qq && $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y $missing >/dev/null && exit 0
fi
echo "Not installed:$missing. The tests that need them are skipped, and listed at the end."
