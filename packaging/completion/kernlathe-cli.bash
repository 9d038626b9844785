# shellcheck shell=bash
# Commands and options come from the program's own help.

_kernlathe_cli() {
    # shellcheck disable=SC2034 # _init_completion sets them.
    local cur prev words cword
    _init_completion -n = || return
    local choices
    if ((cword == 1)); then
        choices="$("$1" --help | sed -n 's/^  \([a-z][a-z]*\) .*/\1/p') --help --version"
    elif [[ $cur == -* ]]; then
        choices=$("$1" "${words[1]}" --help 2>/dev/null | grep -oE '^  -[^ ]+' | tr , ' ')
    elif [[ $prev == --* ]]; then
        choices=$("$1" "${words[1]}" --help 2>/dev/null | grep -F -- "  $prev TEXT:" | grep -oE '\{.*\}' | tr '{,}' ' ')
    fi
    if [[ $choices ]]; then
        mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$cur")
    else
        # Readline completes only what follows the = of NAME=FILE.
        cur=${cur#*=}
        _filedir
    fi
}

complete -F _kernlathe_cli kernlathe-cli
