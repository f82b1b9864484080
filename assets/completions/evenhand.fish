# Written by `evenhand completions fish`. A row is command|kind|word|help.
function __evenhand_rows
    printf '%s\n' ROWS
end

function __evenhand_offers
    set -l rows (__evenhand_rows)
    set -l at evenhand
    set -l kinds 'command|argument'
    for word in (commandline -opc)[2..]
        set -l known (string replace -r '[^|]*$' '' -- $rows)
        if string match -q -- '--*' $kinds
            set kinds 'command|argument'
        else if contains -- "$at|option|$word|" $known
            set kinds $word
        else if contains -- "$at|command|$word|" $known
            set at "$at $word"
        end
    end
    set -l current (commandline -ct)
    if not string match -q -- '--*' $kinds; and string match -q -- '-*' "$current"
        set kinds 'flag|option'
    end
    set -l offers (string replace -rf -- "^$at\|(?:$kinds)\|([^|]*)\|" '$1\t' $rows)
    if set -q offers[1]
        set -l before (string replace -r -- '[^,]*$' '' "$current")
        if set -l place (contains -i -- '*.toml'\t $offers)
            set -e offers[$place]
            set -l typed (string replace -r -- '.*,' '' "$current")
            set -a offers $typed*.toml
        end
        printf '%s\n' "$before"$offers
    else
        __fish_complete_path "$current"
    end
end

complete -c evenhand -f -a '(__evenhand_offers)'
