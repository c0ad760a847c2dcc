#!/bin/bash
# Runs the example as a user would: check.sh CHECK COMMAND...
# A check is real_data, generated_data, small_files, bad_input, or for the version on many ranks, sharded.
set -euo pipefail
check=$1
program=("${@:2}")
real=/usr/share/datasets/fashion-mnist
skip=77
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# expect STATUS TEXT... -- ARGUMENT...: the program exits with that status, and prints each text.
expect() {
  local wanted=$1 texts=() status=0 output
  shift
  while [ "$1" != -- ]; do
    texts+=("$1")
    shift
  done
  shift
  output=$("${program[@]}" "$@" 2>&1) || status=$?
  echo "$output"
  [ "$status" != $skip ] || exit $skip
  [ "$status" = "$wanted" ] || { echo "FAILED: exit status $status, not $wanted" && exit 1; }
  for text in "${texts[@]}"; do
    grep -qF -- "$text" <<<"$output" || { echo "FAILED: no '$text'" && exit 1; }
  done
}

bytes() { printf '%b' "$(printf '\\x%02x' "$@")"; }

# Three training images and two test images of 1 x 2 pixels. The second test image is as near to two, and takes the first.
write_small_files() {
  rm -rf "${work:?}"/*
  bytes 0 0 8 3 0 0 0 3 0 0 0 1 0 0 0 2 0 0 255 255 0 10 >"$work/train-images-idx3-ubyte"
  bytes 0 0 8 1 0 0 0 3 1 8 200 >"$work/train-labels-idx1-ubyte"
  bytes 0 0 8 3 0 0 0 2 0 0 0 1 0 0 0 2 250 240 0 5 >"$work/t10k-images-idx3-ubyte"
  bytes 0 0 8 1 0 0 0 2 8 200 >"$work/t10k-labels-idx1-ubyte"
}

# refuses FILE CAUSE BYTE...: with those bytes in place of one good file, the message names it and the cause.
refuses() {
  write_small_files
  bytes "${@:3}" >"$work/$1"
  expect 1 "$work/$1: " "$2" -- --data "$work"
}

real_data() {
  [ -d $real ] || { echo "skipped: dataset-fashion-mnist is not installed" && exit $skip; }
  expect 0 "running on the " "correct: 844 of 1000" "first neighbours: 18094, 8572, 285, 8903, 21043" -- --queries 1000
  expect 0 "correct: 8497 of 10000" "Ankle boot" "nearest (matmul, bottom_k)" -- --data $real
  expect 0 "correct: 8554 of 10000" "by the 5 nearest" -- --k 5
  expect 0 "correct: 8262 of 10000" -- --k=50
}

generated_data() {
  expect 0 "data: generated" "labelling 50 of 10000 test images" "correct: " -- --generated --queries 50
}

small_files() {
  local answer=("correct: 1 of 2" "first neighbours: 1, 0" "image 1 (class 200) is nearest to training image 0 (Trouser)")
  write_small_files
  expect 0 "${answer[@]}" -- --data "$work"
  # Each label has one vote, so the lowest wins.
  expect 0 "correct: 1 of 2" "and its 2 nearest say Trouser" -- --data "$work" --k 2
  expect 0 "correct: 0 of 2" "and its 3 nearest say Trouser" -- --data "$work" --k 3
  expect 1 "--k is 4, but there are only 3 training images" -- --data "$work" --k 4
  gzip "$work"/t10k*
  expect 0 "${answer[@]}" -- --data "$work" --queries 99
  expect 0 "correct: 1 of 1" "first mistakes: none" -- --data="$work" --queries=1
  mv "$work/train-images-idx3-ubyte" "$work/train-images.idx3-ubyte"
  mv "$work/t10k-labels-idx1-ubyte.gz" "$work/t10k-labels.idx1-ubyte.gz"
  mkdir "$work/train-images-idx3-ubyte"
  expect 0 "${answer[@]}" -- --data "$work"
  mv "$work/train-images.idx3-ubyte" "$work/train-images-idx3-ubyte/"
  expect 0 "${answer[@]}" -- --data "$work"
}

bad_input() {
  local images=t10k-images-idx3-ubyte labels=t10k-labels-idx1-ubyte
  expect 1 "$work/nowhere/train-images-idx3-ubyte: no such file" -- --data "$work/nowhere"
  refuses $labels "ends within its header" 0 0 8 1 0 0
  refuses $labels "not an IDX file" 60 104 116 109 108 62
  refuses $labels "not unsigned bytes" 0 0 13 1 0 0 0 0
  refuses $labels "promises 2 bytes of data, but it holds 1" 0 0 8 1 0 0 0 2 8
  refuses $labels "promises 2 bytes of data, but it holds more" 0 0 8 1 0 0 0 2 8 8 8
  refuses $labels "holds 1 labels, but $work/$images holds 2 images" 0 0 8 1 0 0 0 1 8
  refuses $images "promises 281474976645120 bytes" 0 0 8 3 255 255 255 255 0 0 1 0 0 0 1 0 7
  refuses $images "more bytes than can be counted" 0 0 8 3 255 255 255 255 255 255 255 255 255 255 255 255
  refuses $images "where images have 3" 0 0 8 1 0 0 0 2 8 8
  refuses $images "holds no data" 0 0 8 3 0 0 0 0 0 0 0 1 0 0 0 2
  refuses $images "its images are 2 x 1, but" 0 0 8 3 0 0 0 2 0 0 0 2 0 0 0 1 1 2 3 4

  write_small_files
  gzip "$work/$images"
  truncate -s -6 "$work/$images.gz"
  expect 1 "$images.gz: truncated" -- --data "$work"
  bytes 1 2 3 4 5 6 >>"$work/$images.gz"
  expect 1 "$images.gz: its gzip data is damaged" -- --data "$work"
  rm "$work/$images.gz"
  mkdir "$work/$images"
  expect 1 "$images: cannot read it" -- --data "$work"

  write_small_files
  { bytes 0 0 8 3 0 0 0 2 0 0 0 1 0 0 128 0 && head -c 65536 /dev/zero; } >"$work/$images"
  cp "$work/$images" "$work/train-images-idx3-ubyte"
  cp "$work/$labels" "$work/train-labels-idx1-ubyte"
  expect 1 "32768 pixels" -- --data "$work"

  for count in 0 -3 1e3 99999999999999999999999; do
    expect 1 "whole number from 1 up, not '$count'" -- --queries $count
    expect 1 "--k takes a whole number from 1 up, not '$count'" -- --k $count
  done
  expect 1 "--data needs a value" -- --data
  expect 1 "--data needs a value" -- --data=
  expect 1 "unknown argument '--fast'" "usage:" -- --fast
  expect 1 "not both" -- --generated --data "$work"
}

# On three ranks, which have one of the small files' training images each, and then two of which have none.
sharded() {
  write_small_files
  expect 0 "on 3 ranks" "correct: 1 of 2" "first neighbours: 1, 0" -- --data "$work"
  expect 0 "correct: 0 of 2" "and its 3 nearest say Trouser" -- --data "$work" --k 3
  expect 1 "only 3 training images" -- --data "$work" --k 4
  bytes 0 0 8 3 0 0 0 1 0 0 0 1 0 0 0 2 0 0 >"$work/train-images-idx3-ubyte"
  bytes 0 0 8 1 0 0 0 1 8 >"$work/train-labels-idx1-ubyte"
  expect 0 "correct: 1 of 2" "first neighbours: 0, 0" -- --data "$work"
  expect 1 "$work/nowhere/train-images-idx3-ubyte: no such file" -- --data "$work/nowhere"
  [ -d $real ] || { echo "skipped: dataset-fashion-mnist is not installed" && exit $skip; }
  expect 0 "correct: 8554 of 10000" "first neighbours: 18094, 8572, 285, 8903, 21043" -- --k 5
}

"$check"
