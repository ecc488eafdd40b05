# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Debian packages: installed on the host, or fetched for another suite or
# architecture through a private apt state that leaves the host's alone.

command -v dpkg >/dev/null || die "the test machine needs a Debian host"
HOST_ARCH=$(dpkg --print-architecture)

# host_packages NAME...: install those that are missing. The only use of sudo.
host_packages() {
	local have name missing=() sudo=()

	have=$(dpkg-query -Wf '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null) || true
	for name; do
		[[ $have$'\n' == *"installed $name"$'\n'* &&
		   $have$'\n' != *"-installed $name"$'\n'* ]] || missing+=("$name")
	done
	((${#missing[@]})) || return 0

	say "installing Debian packages: ${missing[*]}"
	((EUID == 0)) || sudo=(sudo)
	# Jobs run side by side, and apt's update waits for no lock of its own.
	mkdir -p "$CACHE"
	# An unreachable third-party source must not stop us; install will tell.
	flock "$CACHE/host.lock" "${sudo[@]}" apt-get -qq update >&2 || true
	flock "$CACHE/host.lock" "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -y \
		-o DPkg::Lock::Timeout=600 --no-install-recommends \
		install "${missing[@]}" </dev/null >/dev/null ||
		die "could not install: ${missing[*]}"
}

# mirror LABEL RELEASE-PATTERN: the address that the host's own apt uses.
mirror() {
	# shellcheck disable=SC2016 # apt expands these
	{
		apt-get indextargets --format '$(REPO_URI)' "Label: $1"
		apt-get indextargets --no-release-info 'Component: main' \
			--format '$(RELEASE) $(REPO_URI)' | sed -nE "s/^($2) //p"
	} | sed -n 1p | grep . ||
		die "no $1 source in the host's apt configuration; set L2VM_MIRROR and L2VM_SECURITY_MIRROR"
}

apt_state_create() {
	local suite=$1 arch=$2 main security
	local key='[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]'

	main=${L2VM_MIRROR:-$(mirror Debian 'bookworm|trixie|(old)?stable')}
	security=${L2VM_SECURITY_MIRROR:-$(mirror Debian-Security '[a-z]+-security')}
	mkdir -p lists/partial cache/archives/partial empty
	: >status
	echo "deb $key $main $suite main" >sources.list
	# Bullseye's support has ended, and these are gone.
	[[ $suite == bullseye ]] || cat >>sources.list <<-END
		deb $key $main $suite-backports main
		deb $key $security $suite-security main
	END
	[[ $suite/$arch != "trixie/$HOST_ARCH" ]] ||
		echo "deb-src $key $main $suite main" >>sources.list
	cat >apt.conf <<-END
		Dir::State::Lists "$PWD/lists";
		Dir::State::status "$PWD/status";
		Dir::State::extended_states "$PWD/extended_states";
		Dir::Cache "$PWD/cache";
		Dir::Etc::SourceList "$PWD/sources.list";
		Dir::Etc::SourceParts "$PWD/empty";
		Dir::Etc::Preferences "$PWD/empty/none";
		Dir::Etc::PreferencesParts "$PWD/empty";
		APT::Architecture "$arch";
		APT::Architectures "$arch";
		APT::Install-Recommends "false";
		APT::Sandbox::User "$(id -un)";
		Acquire::Languages "none";
		Acquire::Retries "3";
		Debug::NoLocking "true";
	END
	APT_CONFIG=$PWD/apt.conf apt-get update --error-on=any
}

# apt_use SUITE ARCH: point apt at that archive, for the rest of this step.
# Old versions vanish from the archive, so an index is trusted for one day.
apt_use() {
	local dir=$CACHE/apt/$1-$2

	unset APT_CONFIG
	step "$dir" "$(date +%F)" "reading the index of Debian $1 ($2)" \
		apt_state_create "$1" "$2"
	export APT_CONFIG=$dir/apt.conf
}

# depends_on PACKAGE PATTERN: the first matching dependency, with "=version"
# where the package demands one.
depends_on() {
	apt-cache show --no-all-versions "$1" | sed -n 's/^Depends: //p' |
		tr ',|' '\n' | sed -E 's/^ +//; s/ \(= (.*)\)/=\1/; s/ .*//' |
		grep -E "$2" | sed -n 1p | grep . || die "$1 depends on no $2"
}

# unpack DIR PACKAGE...: the files of these packages alone.
unpack() {
	local dir=$1 debs deb
	shift

	mkdir -p "$dir"
	debs=$(mktemp -d "$PWD/debs.XXXXXX")
	(cd "$debs" && apt-get download "$@")
	for deb in "$debs"/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -xC "$dir" --keep-directory-symlink
	done
	rm -r "$debs"
}

# unpack_closure DIR PACKAGE...: the same, with everything that they depend on.
unpack_closure() {
	local dir=$1 all
	shift

	all=$(apt-get -s install "$@" | sed -nE 's/^Inst ([^ ]+) \(([^ ]+).*/\1=\2/p')
	[[ $all ]] || die "apt cannot resolve: $*"
	mkdir -p "$dir"/usr/{bin,sbin,lib}
	ln -sft "$dir" usr/{bin,sbin,lib}
	# shellcheck disable=SC2086 # one word for each package
	unpack "$dir" $all
}
