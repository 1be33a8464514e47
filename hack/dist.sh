#!/usr/bin/env bash
# Writes a release to dist/release. Run it through `make dist [VERSION=1.2.3] [REPOSITORY=registry/path]`.
# PLATFORMS and RELEASE choose fewer platforms and another folder. DOWNLOADS is the address under which
# the archives will be published, for the Krew manifest; by default it names the files where they are.
set -euo pipefail
cd "$(dirname "$0")/.."

out=${RELEASE:-dist/release}
repository=${REPOSITORY:-localhost/kindred}
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p "$out"
rm -f "$out"/{kindred-*,kindred.yaml,install.yaml,SHA256SUMS}
downloads=${DOWNLOADS:-file://$(cd "$out" && pwd)}

cat >"$out/kindred.yaml" <<E
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: kindred
spec:
  version: v$VERSION
  shortDescription: See, query and steer Kindred's recommenders
  description: |
    Shows what a RecommenderModel serves and why, lists and rolls back its revisions,
    follows its builds, and queries it through a port-forward.
  platforms:
E

for platform in ${PLATFORMS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64}; do
	os=${platform%/*} arch=${platform#*/}
	name=kindred-$VERSION-$os-$arch
	echo "Building $name"
	GOOS=$os GOARCH=$arch go build -ldflags "-s -w -X main.version=$VERSION" -o "$stage/$name/" ./engine/cmd/kindred ./controllers/cmd/kubectl-kindred
	cp -R README.md CHANGELOG.md docs "$stage/$name"
	tar -C "$stage" -czf "$out/$name.tar.gz" "$name"
	# Krew keeps all of an archive, so the plugin also has one of its own.
	plugin=kindred-plugin-$VERSION-$os-$arch.tar.gz
	tar -C "$stage/$name" -czf "$out/$plugin" kubectl-kindred
	cat >>"$out/kindred.yaml" <<E
    - selector: {matchLabels: {os: $os, arch: $arch}}
      uri: ${downloads%/}/$plugin
      sha256: "$(shasum -a 256 "$out/$plugin" | cut -d' ' -f1)"
      bin: kubectl-kindred
E
	if [[ $os == linux ]]; then
		make --silent image VERSION="$VERSION" ARCH="$arch" IMG="$repository:$VERSION" \
			IMAGE_TAR="$out/kindred-image-$VERSION-$arch.tar"
	fi
done

cp -R charts/kindred config "$stage"
sed "s|localhost/kindred|$repository|" charts/kindred/values.yaml >"$stage/kindred/values.yaml"
hack/tool helm package "$stage/kindred" --version "$VERSION" --app-version "$VERSION" --destination "$out" >/dev/null

cat >"$stage/kustomization.yaml" <<E
resources: [config/default]
images: [{name: localhost/kindred, newName: "$repository", newTag: "$VERSION"}]
E
hack/tool kubectl kustomize "$stage" >"$out/install.yaml"

cd "$out"
shasum -a 256 kindred-* kindred.yaml install.yaml >SHA256SUMS
echo "Wrote to $out:"
ls -1
