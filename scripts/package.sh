# `./dev package`: everything that a user installs, under build/. ./dev sources this file.

# One zip, with the library for each platform. It unpacks into a project's folder.
package_godot() {
    local godot platform toolchain staged=build-package/godot
    godot=$(require_godot)
    rm -rf $staged
    mkdir -p $staged build
    for platform in linux windows; do
        toolchain=()
        [ $platform = linux ] || toolchain=(--toolchain cmake/cross/$platform.cmake)
        configure build-package/$platform "${toolchain[@]}" -DMUSTER_TOOLS=OFF -DMUSTER_GODOT="$godot"
        rm -rf build-package/$platform/godot
        cmake --build build-package/$platform -j "$jobs" --target godot_addon >&2
        cp -r build-package/$platform/godot/addons $staged
    done
    (cd $staged && cmake -E tar cf ../../build/muster_godot.zip --format=zip addons)
    echo build/muster_godot.zip
}

# copy_licences FOLDER PACKAGE...: Debian's statement for each package, and the full texts that those refer to.
copy_licences() {
    local folder=$1 name
    shift
    mkdir -p "$folder"
    cp LICENSE "$folder/muster.txt"
    for name in "$@"; do
        cp "/usr/share/doc/$name/copyright" "$folder/${name%-dev}.txt"
    done
    for name in $(grep -oh '/usr/share/common-licenses/[-.[:alnum:]]*[[:alnum:]]' "$folder"/* | sort -u); do
        cp "$name" "$folder/${name##*/}.txt"
    done
}

# Sets `options` to find a static meshoptimizer, which Debian lacks.
use_linux_libraries() {
    local root=$PWD/build-package/libraries
    install_packages xz-utils
    mkdir -p "$root"
    [ -f "$root/ready" ] || (cd "$root" && build_from_source "" meshoptimizer && touch ready)
    options=(-DCMAKE_PREFIX_PATH="$root/usr")
}

# package_blender PLATFORM PACKAGE...: the add-on, with a program that needs no other library. The packages are those
# of the compiler's own libraries, for their licences.
package_blender() (
    local platform=$1 options zip=build/muster_lod-$1-x64.zip
    local folder=build-package/tools-$platform
    local staged=$folder/muster_lod
    shift
    "use_${platform}_libraries"
    configure "$folder" "${options[@]}" -DMUSTER_SHARED_LIBRARIES=OFF -DCMAKE_PROJECT_INCLUDE=cmake/cross/static.cmake
    cmake --build "$folder" -j "$jobs" --target muster_cli >&2
    if objdump -p "$folder"/bin/muster* | grep -E 'NEEDED|DLL Name' | grep -Eiv 'kernel32|msvcrt|shell32' >&2; then
        echo "The $platform program needs these libraries, which users may lack. Link them statically." >&2
        exit 1
    fi
    rm -rf "$staged"
    mkdir -p "$staged/bin" build
    cp integrations/blender/muster_lod/*.{py,toml} "$staged"
    sed -i "/^type = /a platforms = [\"$platform-x64\"]" "$staged/blender_manifest.toml"
    cp "$folder"/bin/muster* "$staged/bin"
    "$(sed -n 's/^CMAKE_STRIP:FILEPATH=//p' "$folder/CMakeCache.txt")" "$staged"/bin/muster*
    copy_licences "$staged/licences" lib{jansson,meshoptimizer,stb,webp,draco}-dev zlib1g-dev "$@"
    (cd "$folder" && cmake -E tar cf "../../$zip" --format=zip muster_lod)
    echo "$zip"
)

package() {
    install_packages "${build_packages[@]}" g++-mingw-w64-x86-64-win32
    source cmake/cross/targets.sh
    package_blender linux libc6 libstdc++6
    package_blender windows mingw-w64-common gcc-mingw-w64-base
    package_godot
    source integrations/web/dev.sh
    pack_web_package
}
