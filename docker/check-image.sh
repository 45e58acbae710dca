#!/usr/bin/env bash
# Builds the images with buildah, then runs the services' image as its own user with a read-only
# root, and calls it over gRPC. It pulls nothing: the base is made from Debian's packages and the
# Node on PATH, with this machine's certificate authorities.
# It needs root, buildah, debootstrap, and what `npm test` installs.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH=$PWD/.tools/bin:$PATH

scratch=$(mktemp -d)
children=()
finish() {
  for child in "${children[@]}"; do kill "$child" 2>/dev/null || true; done
  wait
  buildah rm --all >/dev/null || true
  umount "$scratch/store/overlay" 2>/dev/null || true
  rm -rf --one-file-system "$scratch"
}
buildah() {
  BUILDAH_ISOLATION=chroot command buildah --root "$scratch/store" --runroot "$scratch/run" "$@"
}
trap finish EXIT

make_base() {
  local container root node
  container=$(buildah from scratch)
  root=$(buildah mount "$container")
  debootstrap --variant=minbase --include=ca-certificates bookworm "$root" ${DEBIAN_MIRROR:-}
  node=$(dirname "$(dirname "$(realpath "$(command -v node)")")")
  cp -a "$node" "$root/opt/node"
  ln -s /opt/node/bin/{node,npm,npx} "$root/usr/local/bin"
  cp "${NODE_EXTRA_CA_CERTS:-/etc/ssl/certs/ca-certificates.crt}" "$root/opt/authorities.crt"
  chroot "$root" useradd --uid 1000 node
  buildah config --env NODE_EXTRA_CA_CERTS=/opt/authorities.crt \
    --env PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$container"
  buildah commit --quiet --rm "$container" base
}

# Runs an image's entry point as its user, with only /tmp and the data folder to write to.
run_image() {
  local image=$1 root
  shift
  root=$(buildah mount "$(buildah from --pull=never "$image")")
  config() { buildah inspect --type image --format "$1" "$image"; }
  exec unshare --mount bash -ec '
    root=$0
    mount --bind "$root" "$root"
    mount --rbind /dev "$root/dev"
    mount -t proc proc "$root/proc"
    mount -t tmpfs tmp "$root/tmp"
    mount -t tmpfs -o uid=1000 data "$root/var/lib/cadre"
    mount -o remount,bind,ro "$root"
    exec chroot --userspec="$1" "$root" env -i "${@:2}"' \
    "$root" "$(config '{{.OCIv1.Config.User}}')" \
    $(config '{{range .OCIv1.Config.Env}}{{.}} {{end}}') "${variables[@]}" \
    $(config '{{range .OCIv1.Config.Entrypoint}}{{.}} {{end}}') "$@"
}

# Prints a field of the first line of a log that has it, once there is one.
await() {
  for _ in $(seq 120); do
    grep -m1 -oP "$2" "$1" && return
    sleep 1
  done
  cat "$1" >&2
  return 1
}

make_base
for target in services runner forge; do
  buildah build --layers --pull=never --build-arg NODE_IMAGE=localhost/base --target "$target" \
    --tag "cadre-$target" --file docker/Dockerfile .
done

nats=$(node --input-type=module -e \
  "console.log(await (await import('./dist/nats-server.js')).findNatsServer())")
"$nats" --jetstream --store_dir "$scratch" --addr 127.0.0.1 --port -1 >"$scratch/nats.log" 2>&1 &
children+=($!)
token=$(head -c 24 /dev/urandom | base64)
variables=(
  "CADRE_NATS_URL=$(await "$scratch/nats.log" 'client connections on \K\S+')"
  "CADRE_ADMIN_TOKEN=$token" CADRE_HOST=127.0.0.1 CADRE_PORT=0 CADRE_GRPC_PORT=0
)
for service in projector forge gateway; do
  image=cadre-services
  [[ $service == forge ]] && image=cadre-forge
  (run_image "$image" serve "$service") >"$scratch/$service.log" 2>&1 &
  children+=($!)
  await "$scratch/$service.log" '"msg":"\Kready' >/dev/null
done

gateway=${children[-1]}
[[ $(ps -o uid= -p "$gateway") -eq 1000 ]]
[[ $(findmnt --task "$gateway" --noheadings --output VFS-OPTIONS /) == ro,* ]]
grpcurl -plaintext -H "authorization: Bearer $token" \
  "$(await "$scratch/gateway.log" '"grpc":"\K[^"]+')" cadre.v1.AccountService/ListWorkspaces
curl --fail --silent "$(await "$scratch/gateway.log" '"url":"\K[^"]+')/" | grep -i '<!doctype html'
buildah run "$(buildah from --pull=never cadre-runner)" -- \
  sh -c 'test "$(id -u)" != 0 && node --check /opt/cadre/runner/runner.js && git --version'
buildah images
echo "The gateway answered as user 1000, with a read-only root, on Node $(node --version)."
