"""Completion in bash, which cuts words at `:` and `=`: click's own script would lose its way in a URL or a query."""

import os
from typing import Any

from click.shell_completion import BashComplete, add_completion_class, split_arg_string

SOURCE = """\
%(complete_func)s() {
    local type value
    COMPREPLY=()
    while IFS=, read -r type value; do
        case $type in
            dir) compopt -o dirnames ;;
            file) compopt -o default ;;
            plain) COMPREPLY+=("$value"); if [[ $value == *: ]]; then compopt -o nospace; fi ;;
        esac
    done < <(TYPED_LINE="${COMP_LINE:0:COMP_POINT}" TYPED_WORD="$2" %(complete_var)s=bash_complete "$1")
}
complete -o nosort -F %(complete_func)s %(prog_name)s
"""


@add_completion_class
class Bash(BashComplete):
    source_template = SOURCE

    def get_completion_args(self) -> tuple[list[str], str]:
        # The mark makes a last word even after a space.
        _, *words, last = split_arg_string(os.environ["TYPED_LINE"] + "\0")
        return words, last.removesuffix("\0")

    def format_completion(self, item: Any) -> str:
        """bash replaces only what it takes for the word, so that gets the letters which are missing."""
        _, typed = self.get_completion_args()
        typed = typed.split("=", 1)[-1] if typed.startswith("-") else typed
        return f"{item.type},{os.environ['TYPED_WORD']}{item.value[len(typed) :]}"
