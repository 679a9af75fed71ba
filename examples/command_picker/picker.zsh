# Source this from ~/.zshrc. Ctrl-G then offers the commands that you are likeliest to type next.

_picker_program=${${(%):-%x}:A:r}
picker() { "$_picker_program" "$@" }

# Notes the name of a command, never its arguments or a word that is no command.
_picker_note() {
    local name=${1%%[[:space:]]*}
    if [[ $name =~ '^[[:alnum:]_.+-]+$' && $name != picker ]] && whence -- $name >/dev/null; then
        picker --note $name &>/dev/null
    fi
}

_picker_choose() {
    local -a names=(${(f)"$(picker "${BUFFER%% *}" 2>/dev/null)"})
    local place menu
    (($#names)) || return
    for place in {1..$#names}; do menu+="$place $names[place]   "; done
    zle -R "$menu"
    read -k1 place
    if [[ $place == [1-9] && -n $names[place] ]]; then
        BUFFER="$names[place] "
        CURSOR=$#BUFFER
    fi
}

autoload -Uz add-zsh-hook
add-zsh-hook preexec _picker_note
zle -N _picker_choose
bindkey '^G' _picker_choose
