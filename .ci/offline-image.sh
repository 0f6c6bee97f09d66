#!/usr/bin/env bash
# offline-image.sh postgres|go|base TAG: stand in for an image that can't be
# pulled, with one made from this Debian machine's files.
source "$(dirname "$0")/lib.sh"

tag=$2
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
chmod 755 "$root"
install -d "$root"/{etc,usr/bin,usr/lib,usr/lib64}
install -d -m 1777 "$root/tmp"
for folder in bin lib lib64; do ln -s "usr/$folder" "$root/$folder"; done

# add_libraries FILE...: copy the shared libraries that the files load.
add_libraries() {
  ldd "$@" | awk '/^\t/ { for (i = 1; i <= NF; i++) if ($i ~ /^\//) print $i }' | sort -u |
    while read -r library; do install -D "$library" "$root$library"; done
}

add_programs() {
  local name
  for name; do
    install "$(type -P "$name")" "$root/usr/bin/$name"
    add_libraries "$root/usr/bin/$name"
  done
}

# import INSTRUCTION...: make the image of $root, and of the paths in $in_place.
in_place=()
import() {
  local changes=() sources=(--directory "$root" .) instruction path
  for instruction; do changes+=(--change "$instruction"); done
  for path in "${in_place[@]}"; do sources+=(--directory / "${path#/}"); done
  tar --create --numeric-owner --exclude=bitcode --exclude='llvmjit*' "${sources[@]}" |
    docker import "${changes[@]}" - "$tag" >/dev/null
}

case $1 in
  postgres)
    bin=$(dirname "$(compgen -G '/usr/lib/postgresql/*/bin/initdb' | sort --version-sort | tail -n 1)")
    in_place=("${bin%/bin}" /usr/share/postgresql /usr/share/zoneinfo /usr/lib/locale/C.utf8)
    add_programs sh bash cat grep awk locale
    add_libraries "$bin"/{postgres,initdb,psql,pg_isready}
    echo 'postgres:x:70:70::/var/lib/postgresql:/bin/sh' >"$root/etc/passwd"
    install -d -o 70 -g 70 -m 700 "$root/var/lib/postgresql/data" "$root/var/run/postgresql"
    install .ci/offline-postgres.sh "$root/usr/bin/entrypoint"
    import "ENV PATH=$bin:/usr/bin LANG=C.UTF-8 PGDATA=/var/lib/postgresql/data" 'USER 70:70' \
      'EXPOSE 5432' 'ENTRYPOINT ["entrypoint"]' 'CMD ["postgres"]'
    ;;
  go)
    goroot=$(realpath "$(go env GOROOT)")
    in_place=("$goroot"/{VERSION,bin,go.env,lib,pkg,src})
    add_programs sh
    # The modules that `go mod download` fetches, laid out as a proxy.
    downloads=$(go env GOMODCACHE)/cache/download
    mkdir "$root/modules"
    awk '{ sub("/go.mod$", "", $2); print $1 "/@v/" $2 }' go.sum | sed -E 's/[A-Z]/!\L&/g' | sort -u |
      while read -r module; do (cd "$downloads" && compgen -G "$module.[imz][noi][fdp]*") || true; done |
      (cd "$downloads" && xargs cp --parents --target-directory "$root/modules")
    import "ENV PATH=$goroot/bin:/usr/bin HOME=/tmp GOPROXY=file:///modules GOTOOLCHAIN=local"
    ;;
  base) # the registry is a static binary
    import 'ENV PATH=/usr/local/bin'
    ;;
  *) fail "there is no recipe for '$1'" ;;
esac
