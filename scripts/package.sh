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

package() {
    install_packages "${build_packages[@]}" g++-mingw-w64-x86-64-win32
    package_godot
    source integrations/web/dev.sh
    pack_web_package
}
