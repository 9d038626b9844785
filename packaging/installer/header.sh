#!/bin/sh
# Installs Kernlathe @VERSION@ for one user. A gzipped tar follows this script.
set -eu

fail() {
    printf '%s\n' "$*" >&2
    exit 2
}

prefix=$HOME/.local/opt/kernlathe
links=yes
while [ $# -gt 0 ]; do
    case $1 in
    --prefix=*) prefix=${1#*=} ;;
    --prefix)
        [ $# -gt 1 ] || fail "--prefix takes a folder."
        prefix=$2
        shift
        ;;
    --no-links) links=no ;;
    -h | --help)
        cat <<END
Installs Kernlathe @VERSION@. It needs no root.

  --prefix FOLDER  A new or empty folder, or an earlier installation (default: $prefix)
  --no-links       Write nothing outside that folder: no menu entry, and no commands in ~/.local/bin
END
        exit
        ;;
    *) fail "'$1' is no option of this installer. See --help." ;;
    esac
    shift
done

[ -n "$prefix" ] || fail "--prefix takes a folder."
[ "$(uname -m)" = @MACHINE@ ] || fail "This installer is for @MACHINE@, and this machine is $(uname -m)."
prefix=$(realpath -m -- "$prefix")
case $prefix in
*[:[:cntrl:]]*) fail "Search paths cannot hold a folder with a colon or a control character in its name: $prefix" ;;
esac
record=share/kernlathe/installed
if [ -e "$prefix" ] && [ ! -f "$prefix/$record/files" ] && [ -n "$(ls -A "$prefix")" ]; then
    fail "'$prefix' has other files in it. Give --prefix a folder that is new or empty."
fi

# The folders that this makes, innermost first, so that they can be removed again.
made=$(cat "$prefix/$record/made" 2>/dev/null || true)
make_folder() {
    [ ! -d "$1" ] || return 0
    make_folder "$(dirname "$1")"
    mkdir "$1" || fail "Cannot make the folder '$1'."
    made=$(printf '%s\n%s' "$1" "$made")
}

# An earlier installation stays until the new one is known to be whole and to start.
stage=
clean_up() {
    [ -z "$stage" ] || rm -rf "$stage"
    printf '%s\n' "$made" | while IFS= read -r folder; do rmdir "$folder" 2>/dev/null || true; done
}
trap clean_up EXIT
trap 'exit 130' HUP INT TERM
make_folder "$prefix"
stage=$(mktemp -d "$prefix/.new.XXXXXX") || fail "Cannot write in '$prefix'."
echo "Unpacking @MEBIBYTES@ MiB into $prefix"
tail -n +@PAYLOAD_LINE@ "$0" | tar -xz --no-same-owner -C "$stage" ||
    fail "Nothing was installed: the disk is full, or this file is damaged."
"$stage/bin/kernlathe-cli" --version >/dev/null ||
    fail "Nothing was installed: the programs do not start. They need glibc 2.36 and the libstdc++ of GCC 12, or newer."
(cd "$stage" && find share/kernlathe/kernels -type f -exec sha256sum {} +) >"$stage/examples"
if [ -f "$prefix/$record/files" ]; then
    # Release 0.1.0 kept no checksums, and its own uninstall would remove edited examples.
    [ -f "$prefix/$record/examples" ] || cp "$stage/examples" "$prefix/$record/examples"
    cp "$stage/uninstall" "$stage/earlier"
    mv -f "$stage/earlier" "$prefix/uninstall"
    sh "$prefix/uninstall" >/dev/null
fi
while IFS= read -r file; do
    [ -d "$(dirname "$prefix/$file")" ] || mkdir -p "$(dirname "$prefix/$file")"
    mv -f "$stage/$file" "$prefix/$file"
done <"$stage/$record/files"
mv "$stage/examples" "$prefix/$record/examples"
rm -rf "$stage"
trap - EXIT

# An argument of Exec is quoted, and then the whole value has its backslashes doubled.
entry=$prefix/share/applications/@ID@.desktop
quoted=$(printf '%s' "$prefix/bin/kernlathe" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
sed -i '/^Exec=/d' "$entry"
printf 'Exec="%s" %%F\n' "$quoted" >>"$entry"

case ${XDG_DATA_HOME:-} in
/*) data=$XDG_DATA_HOME ;;
*) data=$HOME/.local/share ;;
esac
printf '%s\n' "$prefix" >"$prefix/$record/prefix"
printf '%s\n' "$data" >"$prefix/$record/data"
: >"$prefix/$record/links"
link() {
    make_folder "$(dirname "$2")"
    if [ -e "$2" ] && [ ! -L "$2" ]; then
        printf '%s\n' "'$2' is there already, and stays as it is." >&2
        return
    fi
    ln -sfn "$prefix/$1" "$2"
    printf '%s\n' "$2" >>"$prefix/$record/links"
}
trap 'printf "%s\n" "$made" >"$prefix/$record/made"' EXIT
if [ $links = yes ]; then
    for file in $(grep -E '^share/(applications|bash-completion|icons|man|metainfo|mime)/' "$prefix/$record/files"); do
        link "$file" "$data/${file#share/}"
    done
    for file in bin/kernlathe bin/kernlathe-cli; do
        link $file "$HOME/.local/$file"
    done
    # A desktop that has these programs reads what they write.
    update-mime-database "$data/mime" 2>/dev/null || true
    update-desktop-database "$data/applications" 2>/dev/null || true
    echo "Kernlathe is in your menu, and kernlathe and kernlathe-cli are in ~/.local/bin."
fi
printf '%s\n' "Start it with:  $prefix/bin/kernlathe" "Remove it with: $prefix/uninstall"
exit
