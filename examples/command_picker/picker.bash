# Source this from ~/.bashrc. Ctrl-G then offers the commands that you are likeliest to type next.

_picker_program=$(realpath "${BASH_SOURCE[0]%.bash}")
picker() { "$_picker_program" "$@"; }

# Notes the name of the last command, never its arguments or a word that is no command.
_picker_note() {
    local status=$? number name
    read -r number name _ <<<"$(HISTTIMEFORMAT='' history 1)"
    if [[ -v _picker_noted && $number != "$_picker_noted" && $name != picker ]] &&
        [[ $name =~ ^[[:alnum:]_.+-]+$ ]] && type -t -- "$name" >/dev/null; then
        picker --note "$name" &>/dev/null
    fi
    _picker_noted=$number
    return "$status"
}

_picker_choose() {
    local names place
    mapfile -t names < <(picker "${READLINE_LINE%% *}")
    ((${#names[@]})) || return
    for place in "${!names[@]}"; do printf '%d %s   ' $((place + 1)) "${names[place]}"; done
    read -rsn1 place
    echo
    if [[ $place == [1-9] && ${names[place - 1]} ]]; then
        READLINE_LINE="${names[place - 1]} "
        READLINE_POINT=${#READLINE_LINE}
    fi
}

PROMPT_COMMAND="_picker_note${PROMPT_COMMAND:+; $PROMPT_COMMAND}"
bind -x '"\C-g": _picker_choose'
