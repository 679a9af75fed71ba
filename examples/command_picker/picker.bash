# Source this from ~/.bashrc. Ctrl-G then offers the commands that you are likeliest to type next.

PICKER_FOLDER=${PICKER_FOLDER:-${XDG_STATE_HOME:-$HOME/.local/state}/command-picker}
PICKER_PYTHON=${PICKER_PYTHON:-python3}
_picker_script=$(realpath "${BASH_SOURCE[0]%bash}py")
mkdir -p -m 700 "$PICKER_FOLDER"

picker() { "$PICKER_PYTHON" "$_picker_script" "$PICKER_FOLDER" "$@"; }

# Notes the name of the last command, never its arguments. No Python starts, so no prompt waits.
_picker_note() {
    local status=$? number name
    read -r number name _ <<<"$(HISTTIMEFORMAT='' history 1)"
    if [[ -v _picker_noted && $number != "$_picker_noted" && $name != picker ]] &&
        [[ $name =~ ^[[:alnum:]_.+-]+$ ]] && type -t -- "$name" >/dev/null; then
        printf '%(%s)T\t%s\t%s\n' -1 "$name" "$(pwd -P | tr -d '[:cntrl:]')" >>"$PICKER_FOLDER/journal"
    fi
    _picker_noted=$number
    return "$status"
}

_picker_choose() {
    local names place
    mapfile -t names < <(picker)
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
