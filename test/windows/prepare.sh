#!/bin/sh
# Fills a folder with Windows builds of Node, sh and git, and a Wine prefix. Parts that are there already are kept.
# On Debian 12 it needs micromamba and:
#   apt-get install --no-install-recommends wine wine64 make gcc-mingw-w64-x86-64-win32 libz-mingw-w64-dev
set -eu
mkdir -p "$1/home"
cd "$1"

need() {
  for program; do
    command -v "$program" >/dev/null || { echo "$program is missing. The top of $0 says what to install." >&2; exit 1; }
  done
}

get_node() {
  need micromamba
  CONDA_OVERRIDE_WIN=10 micromamba create --yes --quiet --root-prefix "$PWD/mamba" --prefix "$PWD/win" \
    --channel conda-forge --platform win-64 nodejs=22 m2-bash
}

# Debian's source of git holds the Windows port. It is the base of Git for Windows, without that project's patches.
get_git_source() {
  mkdir -p apt/lists/partial apt/cache source
  apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Label: Debian' | sort -u >apt/sources.list
  for action in update 'source --download-only git'; do
    # shellcheck disable=SC2086
    apt-get -qq -o Dir::Etc::SourceList="$PWD/apt/sources.list" -o Dir::Etc::SourceParts=- \
      -o Dir::State::Lists="$PWD/apt/lists" -o Dir::Cache="$PWD/apt/cache" $action
  done
  tar --extract --file git_*.orig.tar.xz --directory source --strip-components 1
}

build_git() {
  target=x86_64-w64-mingw32
  need make $target-gcc
  get_git_source
  # The port spells three headers in a way that only a Windows disk finds.
  for header in NTSecAPI.h Psapi.h tlHelp32.h; do
    printf '#include <%s>\n' "$(echo $header | tr '[:upper:]' '[:lower:]')" >source/$header
  done
  # shellcheck disable=SC2046
  make --silent --directory source --jobs "$(nproc)" git.exe prefix=/mingw64 \
    MSYSTEM=MINGW64 uname_S=MINGW uname_O=Msys uname_M=x86_64 uname_R=3.0 \
    CC=$target-gcc AR=$target-ar RC="$target-windres -O coff" CFLAGS='-O0 -w' LDFLAGS=-static \
    COMPUTE_HEADER_DEPENDENCIES=no USE_LIBPCRE= USE_GETTEXT_SCHEME= NEEDS_LIBICONV= \
    $(printf 'NO_%s=1 ' CURL EXPAT GETTEXT ICONV OPENSSL PERL PYTHON TCLTK)
  mkdir -p git/mingw64/share/git-core/templates
  # bin/git.exe comes last, as the sign that all is there.
  for copy in bin/git-receive-pack bin/git-upload-pack libexec/git-core/git bin/git; do
    install -D source/git.exe git/mingw64/$copy.exe
  done
}

make_prefix() {
  # Wine would offer to download .NET and a browser engine. Node refuses a Windows that is older than 10.
  env -i PATH="$PATH" HOME="$PWD/home" WINEPREFIX="$PWD/prefix" WINEDEBUG=-all WINEDLLOVERRIDES='mscoree=;mshtml=' \
    sh -ec 'wine wineboot --init; wine winecfg -v win10; wineserver --wait'
  touch prefix/ready
}

need wine
[ -f win/node.exe ] || get_node
[ -f git/mingw64/bin/git.exe ] || build_git
[ -f prefix/ready ] || make_prefix
