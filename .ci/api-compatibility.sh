#!/usr/bin/env bash
# Fail if openapi.yaml breaks a client of the released API.
#
# The released API is that of the newest v* tag before this commit, or of the
# commit named in .ci/api-baseline if that is newer. Until there is either, the
# API may change freely. Tags need a full clone.
source "$(dirname "$0")/lib.sh"

# Not HEAD's own tag, or tagging a breaking commit would excuse it.
base=$(git describe --tags --abbrev=0 --match 'v[0-9]*' HEAD^ 2>/dev/null) || base=
listed=$(grep -m 1 -E '^[0-9a-f]{40}$' .ci/api-baseline) || listed=
if [[ -n $listed ]]; then
  git cat-file -e "$listed^{commit}" || fail "the commit in .ci/api-baseline is missing: fetch the whole history"
  if [[ -z $base ]] || git merge-base --is-ancestor "$base" "$listed"; then base=$listed; fi
fi

released=$(mktemp --suffix .yaml)
trap 'rm -f "$released"' EXIT
if [[ -n $base ]]; then
  echo "Comparing openapi.yaml with that of $base."
  git show "$base:openapi.yaml" >"$released"
else
  echo "Nothing is released yet, so this checks only that oasdiff can read openapi.yaml."
  cp openapi.yaml "$released"
fi
oasdiff breaking --fail-on ERR "$released" openapi.yaml
