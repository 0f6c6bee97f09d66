#!/usr/bin/env bash
# Install what the checks need and is missing, and download every dependency:
# under a private Docker engine they have no network.
source "$(dirname "$0")/lib.sh"

install_packages() {
  local wanted=() sudo=() program
  for program in curl gcc git jq pgbouncer shellcheck unzip zip; do
    PATH=$PATH:/usr/sbin command -v "$program" >/dev/null || wanted+=("$program")
  done
  command -v chromium >/dev/null || command -v google-chrome >/dev/null || wanted+=(chromium)
  compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || wanted+=(postgresql)
  if ! engine_answers; then
    command -v dockerd >/dev/null || wanted+=(docker.io)
    command -v iptables >/dev/null || wanted+=(iptables)
    command -v ip >/dev/null || wanted+=(iproute2)
  fi
  ((${#wanted[@]} > 0)) || return 0
  ((EUID == 0)) || sudo=(sudo)
  echo "Installing ${wanted[*]}"
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${wanted[@]}" >/dev/null
}

# install_tool NAME VERSION MODULE PACKAGE [conda]: link $tools/bin/NAME to that
# version. conda-forge's build, where there is one, saves minutes of compiling.
install_tool() {
  local name=$1 version=$2 module=$3 package=$4 prefix=$tools/$1-$2 source
  if [[ ! -x $prefix/bin/$name ]]; then
    echo "Installing $name $version"
    rm -rf "$prefix"
    if ! { [[ ${5:-} == conda ]] && command -v micromamba >/dev/null &&
      micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$name=$version"; }; then
      # Not `go install`, which refuses Compose's go.mod.
      source=$(go -C / mod download -json "$module@v$version" | jq -r .Dir)
      go -C "$source" build -o "$prefix/bin/$name" "$package"
    fi
  fi
  ln -sf "$prefix/bin/$name" "$tools/bin/$name"
}

install_packages
mkdir -p "$tools/bin"
install_tool golangci-lint 2.12.2 github.com/golangci/golangci-lint/v2 ./cmd/golangci-lint conda
install_tool actionlint 1.7.12 github.com/rhysd/actionlint ./cmd/actionlint conda
install_tool oasdiff 1.39.0 github.com/oasdiff/oasdiff .
install_tool apidiff 0.0.0-20261121134650-e1094eeca1b5 golang.org/x/exp ./cmd/apidiff
install_tool govulncheck 1.11.0 golang.org/x/vuln ./cmd/govulncheck
docker compose version >/dev/null 2>&1 || install_tool docker-compose 5.5.1 github.com/docker/compose/v5 ./cmd conda

go mod download
# Built first, because Go keeps its own cache below XDG_CACHE_HOME too.
go build -o "$tools/bin/prefetch" ./internal/encoder/hub/prefetch
XDG_CACHE_HOME=$SKILL_MODELS prefetch english multilingual
npm --prefix sdk/typescript ci --no-audit --no-fund
npm --prefix test/bridges ci --no-audit --no-fund
