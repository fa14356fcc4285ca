# What the scripts beside this file share: the tool, and copies of published crates.
# Everything lands in target/breadth. TOOL names a binary to use instead of building one.

cd "$(dirname "${BASH_SOURCE[0]}")/../.."
[ -n "${TOOL:-}" ] || { cargo build -q --release -p cargo-alloctune && TOOL=$PWD/target/release/cargo-alloctune; }
pins=$PWD/benches/breadth/crates.txt
work=$PWD/target/breadth
mkdir -p "$work"

# unpack FOLDER NAME@VERSION: copies a published crate there.
unpack() {
    local cache=${CARGO_HOME:-$HOME/.cargo}/registry/src
    compgen -G "$cache/*/${2/@/-}" >/dev/null || (cd / && cargo info -q "$2" >/dev/null)
    local sources=("$cache"/*/"${2/@/-}")
    rm -rf "$1"
    cp -R "${sources[0]}" "$1"
}

# isolate FOLDER NAME@VERSION: unpacks a crate as a workspace of its own, which keeps it out of this repository's.
isolate() {
    unpack "$@"
    grep -q '^\[workspace' "$1/Cargo.toml" || printf '\n[workspace]\n' >>"$1/Cargo.toml"
}

# assemble FOLDER NAME@VERSION..: makes one workspace of these crates, in which each depends on the others' copies.
assemble() {
    local folder=$1 crate
    shift
    rm -rf "$folder"
    mkdir -p "$folder/crates"
    printf '[workspace]\nresolver = "2"\nmembers = ["crates/*"]\n\n[patch.crates-io]\n' >"$folder/Cargo.toml"
    for crate; do
        local name=${crate%@*}
        unpack "$folder/crates/$name" "$crate"
        sed -i '/^\[workspace\]$/d' "$folder/crates/$name/Cargo.toml"
        echo "$name = { path = \"crates/$name\" }" >>"$folder/Cargo.toml"
    done
}
