#!/bin/bash
# Runs an example that draws a picture as a user would: check.sh heat|image PROGRAM
set -euo pipefail
name=$1
program=$(realpath "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

failed() { echo "FAILED: $*" && exit 1; }

# refused TEXT ARGUMENT...
refused() {
  local output
  output=$("$program" "${@:2}" 2>&1) && failed "it took ${*:2}"
  grep -qF -- "$1" <<<"$output" || failed "no '$1' in: $output"
}

echo precious >"$name.png"
"$program" # Without a GPU its status says that the test is skipped.
[[ $(cat "$name.png") == precious ]] || failed "it overwrote a file that was not named"
grep -qa '^.PNG' <(head -c 4 "$name-2.png" | tr '\211' .) || failed "it wrote no PNG"
refused "must end in .png" -o notes.txt
refused "usage: $name" one.png two.png
[[ $name == image ]] || exit 0

mv image-2.png "my picture.PNG"
"$program" "my picture.PNG" -o image.png | grep "600 x 400 pixels"
"$program" image.png -o image.png | grep "1200 x 800 pixels"

head -c 2000 "my picture.PNG" >short.png
: >empty.png
mkdir folder.png
refused "cannot read short.png: it is not a whole PNG or JPEG" short.png
refused "cannot read empty.png: it is not a whole PNG or JPEG" empty.png
refused "cannot read absent.png: No such file" absent.png -o short.png
refused "cannot read folder.png: Is a directory" folder.png
refused "cannot write absent/out.png: No such file" -o absent/out.png
[[ $(wc -c <short.png) == 2000 && ! -e image-2.png ]] || failed "a run that failed wrote a picture"
