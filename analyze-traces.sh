#!/usr/bin/env bash
# Makes a latency report from StainTrace files. It takes the arguments of SeaTunnel's script of the same name.
set -euo pipefail

usage() {
  cat <<'TEXT'
Usage: analyze-traces.sh [DIR] [OUT.html] [JOB] [DATE] [--bottleneck] [FLAG...]

  DIR           the trace directory (default: /tmp/seatunnel/traces)
  OUT.html      the report (default: trace-report.html, unless --json is given)
  JOB, DATE     only this job, only this date; "" for all
  --bottleneck  also list the 20 largest gaps over 10 ms

Other flags go to `staintrace report`, such as --json FILE, --table NAME, --since TIME and --strict.
TEXT
}

fail() {
  printf 'error: %s\n' "$1" >&2
  exit 2
}

# Follows links by hand, because not every readlink has -f.
script_directory() {
  local path=${BASH_SOURCE[0]} target
  while [[ -L $path ]]; do
    target=$(readlink -- "$path")
    [[ $target == /* ]] || target=$(dirname -- "$path")/$target
    path=$target
  done
  CDPATH='' cd -P -- "$(dirname -- "$path")" && pwd
}

# Cargo decides whether anything needs building, and says where the result is, so an old build is never run.
# A report needs no collector, so that is left out, in a profile that leaves target/release alone.
build() {
  local here=$1 messages
  local progress=(--quiet)
  if [[ ! -d ${CARGO_TARGET_DIR:-$here/target}/script ]]; then
    echo "Building staintrace. This takes a few minutes, once." >&2
    [[ ! -t 2 ]] || progress=(--color auto)
  fi
  messages=$(cargo build "${progress[@]}" --profile script --no-default-features --locked --bin staintrace \
    --manifest-path "$here/Cargo.toml" --message-format json-render-diagnostics </dev/null) || fail "cargo could not build staintrace"
  sed -n 's/.*"executable":"\(.*\)","fresh".*/\1/p' <<<"$messages" | sed 's/\\\(.\)/\1/g'
}

find_binary() {
  local here=$1 candidate
  for candidate in "$here/staintrace" "$here/lib/staintrace"; do
    if [[ -f $candidate && -x $candidate ]]; then
      printf '%s\n' "$candidate"
      return
    fi
  done
  if grep -qs '^name = "staintrace"' "$here/Cargo.toml" && command -v cargo >/dev/null; then
    build "$here"
  else
    command -v staintrace ||
      fail "found no staintrace beside this script, in lib/ or on PATH, and no checkout with cargo to build it"
  fi
}

positional=()
flags=()
directory=
output=
while (($#)); do
  case $1 in
    -h | --help)
      usage
      exit
      ;;
    --)
      positional+=("${@:2}")
      break
      ;;
    -b | --bottleneck | -v | --verbose | --strict) flags+=("$1") ;;
    --input=*) directory=${1#*=} ;;
    --output=*) output=${1#*=} ;;
    -i?*) directory=${1#-i} ;;
    -o?*) output=${1#-o} ;;
    --*=* | -[!-]?*) flags+=("$1") ;;
    -?*)
      (($# > 1)) || fail "$1 is not a switch that this script knows, and no value follows it; see --help"
      case $1 in
        -i | --input) directory=$2 ;;
        -o | --output) output=$2 ;;
        *) flags+=("$1" "$2") ;;
      esac
      shift
      ;;
    *) positional+=("$1") ;;
  esac
  shift
done

# A flag takes the place of its positional argument, and the others move up.
set -- ${directory:+"$directory"} ${positional[@]+"${positional[@]}"}
directory=${1:-/tmp/seatunnel/traces}
set -- ${output:+"$output"} "${@:2}"
(($# <= 3)) || fail "too many arguments, starting at '$4'; see --help"
[[ -z ${1:-} ]] || flags+=("--output=$1")
[[ -z ${2:-} ]] || flags+=("--job=$2")
[[ -z ${3:-} ]] || flags+=("--date=$3")

binary=$(find_binary "$(script_directory)")
exec "$binary" report ${flags[@]+"${flags[@]}"} -- "$directory"
