# shellcheck shell=bash
# Completion for quarrel. Commands, options and the kinds of their values come from its --help.

_quarrel_offer() {
    mapfile -t COMPREPLY < <(compgen "$@" -- "$word")
}

_quarrel_findings() {
    local folder=quarrel-out i
    for ((i = 2; i < COMP_CWORD; i++)); do
        [[ ${COMP_WORDS[i - 1]} == @(-o|--output|=) ]] && folder=${COMP_WORDS[i]/#\~/$HOME}
    done
    (cd -- "$folder/findings" 2>/dev/null && compgen -d | grep -xE '[0-9a-f]+')
}

_quarrel() {
    local program=${1/#\~/$HOME} word=$2 previous=$3 help
    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        help=$("$program" --help 2>/dev/null)
        _quarrel_offer -W "$(sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p' <<<"$help")"
        return
    fi
    help=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null)
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}

    # An empty reply leaves the word to the shell's own completion of file names.
    local takes_value="  (-., )?$previous(, --[a-z-]+)?=([A-Z]+)"
    local choices='\] \[?([a-z]+(\|[a-z]+)+)'
    if [[ $previous == -* && $help =~ $takes_value ]]; then
        [[ ${BASH_REMATCH[3]} == TARGET && $word != */* ]] && _quarrel_offer -c
    elif [[ $word == -* ]]; then
        _quarrel_offer -W "$(sed -n 's/^  \(-., \)\{0,1\}\(--[a-z0-9-]*\).*/\2/p' <<<"$help")"
    elif [[ $help =~ \]\ \[?ID ]]; then
        _quarrel_offer -W "$(_quarrel_findings)"
    elif [[ $help =~ $choices ]]; then
        _quarrel_offer -W "${BASH_REMATCH[1]//|/ }"
    fi
    return 0
}

complete -o default -F _quarrel quarrel
