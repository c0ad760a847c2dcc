# shellcheck shell=bash
# What the scripts share: installing what is missing, and configuring a build folder.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck disable=SC2034 # The scripts that source this use it.
jobs=${SLUICE_JOBS:-$(nproc)}

if ! command -v nvcc >/dev/null && [[ -x /usr/local/cuda/bin/nvcc ]]; then
  PATH=$PATH:/usr/local/cuda/bin
fi

say() { printf '%s\n' "$*" >&2; }

has_header() { c++ -E -x c++ -include "$1" /dev/null >/dev/null 2>&1; }

# Whether there is an nvcc new enough for sluice. SLUICE_CUDA=OFF in the environment ignores it.
has_nvcc() {
  [[ ${SLUICE_CUDA:-ON} != OFF ]] && command -v nvcc >/dev/null &&
    (($(nvcc --version | sed -n 's/.*release \([0-9]*\)\.\([0-9]*\).*/\1 * 100 + \2/p') >= 1204))
}

has_gpu() { has_nvcc && nvidia-smi -L 2>/dev/null | grep -q '^GPU'; }

# Whether what a Debian package provides is here, however it was installed.
is_installed() {
  case $1 in
  g++) command -v c++ ;;
  make) command -v make || command -v ninja ;;
  python3-pip) python3 -m pip --version ;;
  python3-venv) python3 -c 'import ensurepip, venv' ;;
  libboost-dev) has_header boost/version.hpp ;;
  libboost-context-dev) [[ $(c++ -print-file-name=libboost_context.so) == /* ]] ;;
  librange-v3-dev) has_header range/v3/version.hpp ;;
  libdlpack-dev) has_header dlpack/dlpack.h ;;
  libstb-dev) has_header stb/stb_image.h ;;
  libomp-16-dev) dpkg -s "$1" ;;
  libopenmpi-dev) command -v mpicxx ;;
  openmpi-bin) command -v mpirun ;;
  zlib1g-dev) has_header zlib.h ;;
  dataset-fashion-mnist) [[ -d /usr/share/datasets/fashion-mnist ]] ;;
  *) command -v "$1" ;;
  esac >/dev/null 2>&1
}

# Installs those of some Debian packages that are missing. Fails, naming them, if it cannot.
try_install() {
  local package missing=() as_root=()
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  if command -v apt-get >/dev/null; then
    say "Installing ${missing[*]}"
    "${as_root[@]}" apt-get update -qq >&2 || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
      "${missing[@]}" >/dev/null && return 0
  fi
  say "Cannot install these Debian packages: ${missing[*]}"
  return 1
}

require() {
  try_install "$@" || {
    say "Install them, or your system's equivalents, and run this again."
    exit 1
  }
}

require_toolchain() {
  require g++ cmake make python3 zlib1g-dev
  has_nvcc || require python3-pip # CMake downloads CCCL's headers with it.
}

# The architecture of this machine's GPU, or with no GPU, the one that sluice is tuned for.
gpu_architecture() {
  local number=90
  if has_gpu; then
    number=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader | head -n 1 | tr -d .)
  fi
  if [[ $number == 90 ]]; then echo 90a-real; else echo "$number"; fi
}

# configure FOLDER [CMAKE OPTION...]
configure() {
  local folder=$1 options=(-DSLUICE_CUDA=OFF)
  shift
  if has_nvcc; then
    options=(-DSLUICE_CUDA=ON "-DCMAKE_CUDA_ARCHITECTURES=$(gpu_architecture)")
  fi
  if [[ ! -e $folder/CMakeCache.txt ]] && command -v ninja >/dev/null; then
    options+=(-G Ninja)
  fi
  if command -v ccache >/dev/null; then
    export CCACHE_DEPEND=1 # Otherwise each miss preprocesses its file twice.
    options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DCMAKE_CUDA_COMPILER_LAUNCHER=ccache)
  fi
  cmake -S "$root" -B "$folder" --log-level=WARNING -Wno-dev --no-warn-unused-cli "${options[@]}" "$@" >&2
}
