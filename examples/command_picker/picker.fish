# Source this from config.fish. Ctrl-G then offers the commands that you are likeliest to type next.

set -g _picker_program (path resolve (status dirname))/picker

function picker
    $_picker_program $argv
end

# Notes the name of a command, never its arguments or a word that is no command.
function _picker_note --on-event fish_preexec
    set -l name (string match -r '^[[:alnum:]_.+-]+(?=\s|$)' -- $argv[1])
    if test -n "$name" -a "$name" != picker -a -z "$fish_private_mode"; and type -q -- $name
        picker --note $name &>/dev/null
    end
end

function _picker_choose
    set -l names (picker (commandline | string split -f1 ' ')[1])
    set -q names[1]; or return
    set -l menu (for place in (seq (count $names)); echo "$place $names[$place]  "; end)
    read -l -n1 -P "$menu " place
    if string match -qr '^[1-9]$' -- $place; and set -q names[$place]
        commandline "$names[$place] "
    end
    commandline -f repaint
end

bind \cg _picker_choose
