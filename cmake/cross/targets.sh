# `./dev cross TARGET`: builds for another compiler or platform, and runs the C tests there. ./dev
# sources this file. The tests bake their own assets, so each target needs the tools' libraries too;
# those go into the target's build folder, and the machine's package lists stay as they are.

unpack_aarch64_libraries() (
    cd "$1"
    local arm=(-o APT::Architecture=arm64 -o APT::Architectures::=arm64 -o Dir::State::Status=/dev/null)
    private_apt "${arm[@]}" update
    private_apt "${arm[@]}" download libjansson4 libjansson-dev libcmocka0 libcmocka-dev zlib1g zlib1g-dev \
        libstb0 libstb-dev 'libmeshoptimizer[0-9].*' libmeshoptimizer-dev
    for package in *.deb; do
        dpkg-deb -x "$package" .
    done
    # Such links are absolute, and would lead out of this folder.
    find usr/lib -lname '/lib/*' -exec sh -c 'ln -sf "$PWD$(readlink "$1")" "$1"' sh {} \;
    cp -a lib/aarch64-linux-gnu/. usr/lib/aarch64-linux-gnu/ 2>/dev/null || true
    touch ready
)

# build_from_source TOOLCHAIN PACKAGE...: static libraries from Debian's sources, in the current folder's usr/.
build_from_source() {
    local toolchain=$1 name
    shift
    mkdir -p sources usr/lib/pkgconfig usr/include
    sed -s 's/^deb /deb-src /' /etc/apt/sources.list >sources/main.list 2>/dev/null || true
    sed -s 's/^Types:.*/Types: deb-src/; $a\\' /etc/apt/sources.list.d/*.sources >sources/main.sources 2>/dev/null || true
    local from=(-o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$PWD/sources")
    private_apt "${from[@]}" update
    private_apt "${from[@]}" source --download-only "$@"
    for name in "$@"; do
        mkdir -p "$name"
        tar -xf "$name"_*.orig.tar.[gx]z -C "$name" --strip-components=1
        cmake -S "$name" -B "$name/out" -G Ninja -DCMAKE_TOOLCHAIN_FILE="$toolchain" --no-warn-unused-cli -Wno-dev \
            -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$PWD/usr" -DBUILD_SHARED_LIBS=OFF -DWITH_EXAMPLES=OFF \
            -DJANSSON_BUILD_DOCS=OFF -DJANSSON_EXAMPLES=OFF -DJANSSON_WITHOUT_TESTS=ON \
            -DWEBP_BUILD_{ANIM_UTILS,CWEBP,DWEBP,GIF2WEBP,IMG2WEBP,VWEBP,WEBPINFO,WEBPMUX,EXTRAS}=OFF >/dev/null
        cmake --build "$name/out" -j "$jobs" --target install >/dev/null
    done
}

# build_libraries TOOLCHAIN COMPILER...: in the current folder, what Debian has for the target only as source.
build_libraries() {
    build_from_source "$1" jansson cmocka meshoptimizer
    shift
    cp /usr/include/stb/stb_image.h /usr/include/stb/stb_image_write.h /usr/include/stb/stb_dxt.h usr/include
    cat usr/include/stb_image.h usr/include/stb_image_write.h usr/include/stb_dxt.h |
        "$@" -O1 -DSTB_IMAGE_IMPLEMENTATION -DSTB_IMAGE_WRITE_IMPLEMENTATION -DSTB_DXT_IMPLEMENTATION \
            -xc -c - -o usr/lib/stb.o
    printf 'Name: stb\nDescription: stb\nVersion: 0\nLibs: %s\n' "$PWD/usr/lib/stb.o" >usr/lib/pkgconfig/stb.pc
}

build_windows_libraries() (
    local toolchain=$PWD/cmake/cross/windows.cmake
    cd "$1"
    build_libraries "$toolchain" x86_64-w64-mingw32-gcc
    build_from_source "$toolchain" libwebp draco
    touch ready
)

# use_windows_libraries: builds them once, and sets `options` and the environment for configuring with them.
use_windows_libraries() {
    local root=$PWD/build-windows/libraries
    install_packages "${build_packages[@]}" g++-mingw-w64-x86-64-win32 libz-mingw-w64-dev xz-utils
    mkdir -p "$root"
    [ -f "$root/ready" ] || build_windows_libraries "$root"
    export PKG_CONFIG_LIBDIR=$root/usr/lib/pkgconfig:/usr/x86_64-w64-mingw32/lib/pkgconfig
    options=(--toolchain cmake/cross/windows.cmake -DCMAKE_FIND_ROOT_PATH="$root/usr")
}

# Only FBX needs zlib, and the runtime's tests read none, so its functions are imports that fail if called.
build_wasm_libraries() (
    local toolchain=$PWD/cmake/cross/wasm.cmake
    cd "$1"
    CFLAGS="$CFLAGS -w" CXXFLAGS=-w build_libraries "$toolchain" clang --target=wasm32-wasi
    cp /usr/include/zlib.h /usr/include/zconf.h usr/include
    printf 'Name: zlib\nDescription: zlib\nVersion: 0\nLibs: -Wl,--import-undefined\n' >usr/lib/pkgconfig/zlib.pc
    touch ready
)

cross() {
    local target=${1:-} options=() tests=.
    # The tools' own tests would take many minutes under an emulator.
    local runtime_tests='^(base|runtime_.*|bake_(poses|controller|skinning)|follow|wear|outfit.*)$'
    local folder=build-$target
    local root=$PWD/$folder/libraries
    case $target in
    clang)
        install_packages clang
        export CC=clang CXX=clang++
        ;;
    sse2)
        install_packages qemu-user
        tests=$runtime_tests
        options=("-DCMAKE_CROSSCOMPILING_EMULATOR=qemu-x86_64;-cpu;Nehalem")
        ;;
    scalar) options=(-DMUSTER_AVX2=OFF -DCMAKE_C_FLAGS=-DMU_SIMD_SCALAR) ;;
    aarch64)
        install_packages gcc-aarch64-linux-gnu libc6-dev-arm64-cross libstdc++6-arm64-cross qemu-user
        mkdir -p "$root"
        [ -f "$root/ready" ] || unpack_aarch64_libraries "$root"
        tests=$runtime_tests
        export PKG_CONFIG_SYSROOT_DIR=$root PKG_CONFIG_LIBDIR=$root/usr/lib/aarch64-linux-gnu/pkgconfig
        export QEMU_SET_ENV=LD_LIBRARY_PATH=$root/usr/lib/aarch64-linux-gnu
        options=(--toolchain cmake/cross/aarch64.cmake -DCMAKE_FIND_ROOT_PATH="$root")
        ;;
    windows)
        install_packages wine wine64
        use_windows_libraries
        export WINEPREFIX=$root/wine WINEDEBUG=-all WINEPATH="$root/usr/bin;/usr/x86_64-w64-mingw32/lib"
        [ -d "$WINEPREFIX" ] || wineboot --init # or else the first tests race to make it
        ;;
    wasm)
        install_packages "${build_packages[@]}" "${wasm_packages[@]}" libc++-dev-wasm32 xz-utils
        mkdir -p "$root"
        export CFLAGS="-isystem $PWD/cmake/cross/wasi -include posix.h -D_WASI_EMULATED_SIGNAL"
        export LDFLAGS=-lwasi-emulated-signal PKG_CONFIG_LIBDIR=$root/usr/lib/pkgconfig
        [ -f "$root/ready" ] || build_wasm_libraries "$root"
        tests=$runtime_tests
        options=(--toolchain cmake/cross/wasm.cmake -DCMAKE_FIND_ROOT_PATH="$root/usr" -DCMAKE_PREFIX_PATH=/
            -DCMAKE_C_FLAGS_RELEASE=-O1)
        ;;
    *)
        echo "Name a target: clang, sse2, scalar, aarch64, windows or wasm." >&2
        exit 2
        ;;
    esac
    configure_tests "$folder" "${options[@]}"
    local selection=(-L portable -R "${2:-$tests}") programs=tests_portable
    # Nobody runs the tools as WebAssembly, so only the chosen tests are built.
    if [ "$target" = wasm ]; then
        programs=$(ctest --test-dir "$folder" -N "${selection[@]}" | sed -n 's/^ *Test *#[0-9]*: /test_/p')
    fi
    run_tests "$folder" "${programs:-tests_portable}" "${selection[@]}"
}
