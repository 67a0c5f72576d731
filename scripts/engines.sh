# `./dev engines` and `./dev godot`, and finding the engines for them. ./dev sources this file.

engines_folder=$PWD/build-engines

# unpack_from_unstable FOLDER PACKAGE...: Debian unstable's packages and all that they need, in FOLDER/root.
# Nothing is installed, and the machine's package lists stay as they are.
unpack_from_unstable() (
    mkdir -p "$1"/{lists/partial,archives/partial,root}
    cd "$1"
    shift
    local mirror options
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' |
        awk '$1 ~ /debian/ && $2 !~ /-/ && !found++ { print $1 }')
    [ -n "$mirror" ] || return 1
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror unstable main" >unstable.list
    options=(-o Dir::Etc::SourceList="$PWD/unstable.list" -o Dir::Etc::SourceParts=/nonexistent
        -o Dir::State::Status=/dev/null -o Acquire::Languages=none -o Acquire::Retries=3)
    private_apt "${options[@]}" update --error-on=any &&
        private_apt "${options[@]}" install -y --download-only --no-install-recommends "$@" &&
        printf '%s\0' archives/*.deb | xargs -0 -P "$jobs" -I {} dpkg-deb -x {} root &&
        rm -r archives lists
)

# write_launcher FOLDER PROGRAM: makes FOLDER/PROGRAM run with the libraries, drivers and data beside it. The program
# itself is patched, so that it can start copies of itself, as an editor does to run a game.
write_launcher() {
    local usr=$1/root/usr
    local lib=$usr/lib/x86_64-linux-gnu programs=("$usr/bin/$2") variables
    variables=("LIBGL_DRIVERS_PATH=$lib/dri" "VK_DRIVER_FILES=$usr/share/vulkan/icd.d")
    if [ "$2" = blender ]; then # which starts Python to install an extension
        programs+=("$(realpath "$usr/bin/python3")")
        variables+=("BLENDER_SYSTEM_PYTHON=$usr" "BLENDER_SYSTEM_RESOURCES=$usr/share/blender")
    fi
    # A library with a search path of its own would not inherit the program's.
    find "$lib" -maxdepth 2 -type f -name 'lib*.so.*' -exec patchelf --remove-rpath {} + || return
    patchelf --set-interpreter "$lib/ld-linux-x86-64.so.2" --force-rpath \
        --set-rpath "$lib:$lib/pulseaudio:$lib/blas:$lib/lapack:$usr/lib" "${programs[@]}" || return
    printf '#!/usr/bin/env bash\nexec env %s"$@"\n' "$(printf '%q ' "${variables[@]}" "$usr/bin/$2")" >"$1/$2"
    chmod +x "$1/$2"
}

# find_engine PROGRAM VERSION PACKAGE...: prints the path of that version or a later one, or else nothing.
find_engine() {
    local program=$1 least=$2 folder=$engines_folder/$1 candidate version
    shift 2
    for candidate in "$(command -v "$program")" "$folder/$program"; do
        version=$("$candidate" --version 2>/dev/null | grep -o -m 1 '[0-9]\+\.[0-9]\+' | sed -n 1p) || continue
        if printf '%s\n' "$least" "$version" | sort -C -V; then
            echo "$candidate"
            return
        fi
    done
    if [ "$(dpkg --print-architecture 2>/dev/null)" = amd64 ]; then
        echo "Unpacking $program from Debian unstable into $folder" >&2
        rm -rf "$folder"
        install_packages patchelf
        if unpack_from_unstable "$folder" "$@" >&2 && write_launcher "$folder" "$program" >&2; then
            echo "$folder/$program"
            return
        fi
    fi
    echo "Could not get $program. Put version $least or later on the PATH." >&2
}

find_godot() {
    find_engine godot 4.6 godot libgl1 libglx-mesa0 libgl1-mesa-dri mesa-vulkan-drivers
}

find_blender() {
    find_engine blender 5.0 blender python3-numpy python3-cattr python3-requests libgl1 libglx-mesa0 libgl1-mesa-dri
}

# For commands that can do nothing without it.
require_godot() {
    find_godot | grep .
}

engines() {
    install_packages xauth
    configure_tests build -DMUSTER_GODOT="$(find_godot)" -DMUSTER_BLENDER="$(find_blender)"
    run_tests build tests_engines -L engines -R "${1:-.}"
}

# Arguments go to Godot, as `--editor` or a scene does.
godot_demo() {
    local godot
    godot=$(require_godot)
    install_packages "${build_packages[@]}"
    configure build -DMUSTER_ASSERTS=OFF -DMUSTER_GODOT="$godot"
    cmake --build build -j "$jobs" --target godot_demo >&2
    "$godot" --headless --quiet --path build/godot --import
    exec "$godot" --path build/godot "$@"
}
