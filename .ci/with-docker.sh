#!/usr/bin/env bash
# with-docker.sh COMMAND...: run COMMAND where a Docker engine answers.
#
# If one already does, that is all. Otherwise root gets a private engine, in
# namespaces that it shares only with COMMAND, and CI_PRIVATE_ENGINE is set. They
# have no way out, so POSTGRES_IMAGE names an image made by offline-image.sh.
script=$(realpath "$0")
source "$(dirname "$0")/lib.sh"

if [[ $1 != --inside ]]; then
  if engine_answers; then exec "$@"; fi
  ((EUID == 0)) || fail "no Docker engine answers: start one, or run this as root"
  exec unshare --net --mount "$script" --inside "$@"
fi
shift

state=$(mktemp -d /tmp/docker-XXXXXX)
export DOCKER_HOST=unix://$state/socket
export CI_PRIVATE_ENGINE=true
export GOPROXY=off
# Ryuk's image can't be pulled, and nothing outlives this engine anyway.
export TESTCONTAINERS_RYUK_DISABLED=true

ip link set lo up
dockerd --host "$DOCKER_HOST" --data-root "$state/images" --exec-root "$state/run" \
  --pidfile "$state/pid" </dev/null &>"$state/log" &
dockerd=$!
clean_up() {
  kill "$dockerd" 2>/dev/null || true
  wait "$dockerd" || true
  rm -rf "$state"
}
trap clean_up EXIT
await 90 engine_answers || fail "the private Docker engine did not start: $(cat "$state/log")"

export POSTGRES_IMAGE=offline/postgres
.ci/offline-image.sh postgres "$POSTGRES_IMAGE"
"$@"
