# What the checks share. They source this from the root of the checkout.
root=$PWD
# Outside the checkout, so that every clone shares them.
tools=${PENDULUM_TOOLS:-$HOME/.cache/pendulum-tools}

# Takes Debian packages.
apt_install() {
    local as_root=()
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# Takes pairs of a command and the Debian package that has it.
need() {
    local missing=()
    for pair in "$@"; do
        command -v "${pair%%=*}" >/dev/null || missing+=("${pair#*=}")
    done
    ((${#missing[@]} == 0)) || apt_install "${missing[@]}"
}

# Takes a folder and a file of requirements. Sets `python` to one that has them.
python_environment() {
    python=$1/bin/python
    if [[ ! -x $1/bin/pip ]]; then
        python3 -c 'import ensurepip' 2>/dev/null || apt_install python3-venv
        python3 -m venv "$1"
    fi
    "$python" -m pip install -q --disable-pip-version-check -r "$2"
}

# Sets `python` to one that has NumPy, SciPy, SymPy and the linters.
python_tools() {
    python_environment "$tools/python" "$root/embedded/backends/requirements.txt"
}

# Puts Node and npm on the path. Debian 12's are too old for Playwright.
node_tools() {
    [[ -x $tools/node-22/bin/npm ]] || micromamba create -y -q -p "$tools/node-22" -c conda-forge nodejs=22
    PATH=$tools/node-22/bin:$PATH
}
