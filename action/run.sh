#!/usr/bin/env bash
# The work of action.yml. Its inputs arrive as variables, so that none is read as shell code.
set -eo pipefail

read -r -d '' -a arguments <<<"$ARGUMENTS" || true
command=$COMMAND max_growth=$MAX_GROWTH baseline=$BASELINE base=$BASE
unset COMMAND ARGUMENTS MAX_GROWTH BASELINE BASE

if [[ -z $baseline && -n $base && $command != fix ]]; then
    scratch=$(mktemp -d "$RUNNER_TEMP/alloctune.XXXXXX")
    trap 'rm -rf "$scratch"; git worktree prune' EXIT
    git cat-file -e "$base^{commit}" 2>/dev/null || git fetch --quiet --depth=1 origin "$base"
    git worktree add --quiet --detach "$scratch/base" "$base"
    git -C "$scratch/base" submodule --quiet update --init --recursive
    # Cargo goes by modification times, so in a shared target folder the base's build would pass for the change's.
    (
        cd "$scratch/base/$(git rev-parse --show-prefix)" &&
            CARGO_TARGET_DIR="$scratch/target" \
                cargo alloctune "$command" --quiet --save-baseline "$scratch/base.json" "${arguments[@]}" >/dev/null
    ) || true
    if [[ -f $scratch/base.json ]]; then
        baseline=$scratch/base.json
    else
        echo "::warning title=alloctune::The base commit gave no baseline, so nothing is compared with it."
    fi
fi

flags=(--message-format github)
if [[ -n $baseline ]]; then
    flags+=(--baseline "$baseline" ${max_growth:+--max-growth "$max_growth"})
fi
cargo alloctune "$command" "${flags[@]}" "${arguments[@]}"
