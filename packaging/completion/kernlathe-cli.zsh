#compdef kernlathe-cli
# Commands and options come from the program's own help.

local -a choices
if ((CURRENT == 2)); then
    choices=(${(f)"$(${words[1]} --help | sed -n 's/^  \([a-z][a-z]*\)  */\1:/p')"})
    _describe command choices
elif [[ $PREFIX == -* ]]; then
    choices=($(${words[1]} ${words[2]} --help 2>/dev/null | grep -oE '^  -[^ ]+' | tr , ' '))
    compadd -a choices
elif [[ ${words[CURRENT-1]} == --* ]] &&
    choices=($(${words[1]} ${words[2]} --help 2>/dev/null | grep -F -- "  ${words[CURRENT-1]} TEXT:" | grep -oE '\{.*\}' | tr '{,}' ' ')) &&
    (($#choices)); then
    compadd -a choices
else
    compset -P 1 '*='
    _files
fi
