# `./dev web`, `web-demo` and `web-bench`. ./dev sources this file.
#
# The demo, the tests and the benchmark all run in build/web/site: an empty project that has installed the
# packed tarball, as a user's would.

web_sources=integrations/web
site=build/web/site
export PATH=$PWD/$web_sources/node_modules/.bin:$PATH

install_web_tools() {
    install_packages "${build_packages[@]}" "${wasm_packages[@]}" binaryen
    if ! node -e 'const [a, b] = process.versions.node.split("."); process.exit(+(a * 100 + +b < 2019))'; then
        echo "The web package is built with Node 20.19 or later, and its npm." >&2
        exit 1
    fi
    if [ $web_sources/package-lock.json -nt $web_sources/node_modules/.package-lock.json ]; then
        (cd $web_sources && npm ci --ignore-scripts --no-audit --no-fund >&2)
    fi
}

pack_web_package() {
    install_web_tools
    configure build/web/wasm --toolchain "$PWD/cmake/cross/wasm.cmake" -DMUSTER_TOOLS=OFF \
        -DCMAKE_BUILD_TYPE=MinSizeRel -DMUSTER_WERROR="${MUSTER_WERROR:-OFF}"
    cmake --build build/web/wasm -j "$jobs" --target muster_wasm >&2
    rm -rf $web_sources/dist build/muster-[0-9]*.tgz
    wasm-opt -Oz --low-memory-unused --enable-{simd,bulk-memory,nontrapping-float-to-int,sign-ext} \
        build/web/wasm/bin/muster.wasm -o build/web/muster.wasm
    node $web_sources/scripts/generate-abi.mjs build/web/muster.wasm
    tsc -p $web_sources
    cp LICENSE $web_sources
    echo "Packed build/$(npm pack --silent ./$web_sources --pack-destination build)" >&2
}

install_web_site() {
    pack_web_package
    rm -rf $site/{node_modules,integrations,tests,bench,package-lock.json}
    mkdir -p $site
    echo '{"private": true, "type": "module"}' >$site/package.json
    npm install --silent --prefix $site --offline --legacy-peer-deps --no-audit --no-fund ./build/muster-[0-9]*.tgz
    ln -s "$PWD"/$web_sources/node_modules/{three,playwright-core,vite,@types} $site/node_modules
    tsc -p $web_sources/tsconfig.site.json
    cp $web_sources/demo/{index.html,style.css} $site
}

# build_web_demo_assets [MORE TARGETS...]
build_web_demo_assets() {
    configure build
    cmake --build build -j "$jobs" --target muster_cli "$@" >&2
    if [ -n "$(find build/lib assets -newer $site/guard.muster.gz 2>&1)" ]; then
        build/bin/muster bake assets/guard.wardrobe.json --textures encoded -o $site/guard.muster >&2
        gzip -fk $site/guard.muster
    fi
}

lint_web() {
    local folders=($web_sources/{src,scripts,demo} tests/web bench/web)
    oxlint --config $web_sources/.oxlintrc.json --deny-warnings "${folders[@]}"
    prettier --config $web_sources/.prettierrc --ignore-path $web_sources/.gitignore --log-level warn --check \
        "${folders[@]}"
}

web() {
    install_packages chromium python3 python3-numpy python3-pil
    install_web_site
    lint_web
    build_web_demo_assets muster
    cc -std=c11 -O1 -Iinclude tests/web/native_scene.c build/lib/libmuster.a -lm -pthread -o build/web/native_scene
    PYTHONPATH=tests PYTHONDONTWRITEBYTECODE=1 "$python" tests/web/fixtures.py $site/fixtures
    local files
    files=$(find $site/tests/web -name '*.test.js' | grep -E "${1:-.}") || {
        echo "No test file of tests/web matches $1." >&2
        exit 2
    }
    node --test --test-reporter=spec --test-concurrency="$jobs" $files
}

web_demo() {
    install_web_site
    build_web_demo_assets
    exec node $site/$web_sources/demo/open.js "$@"
}

web_bench() {
    local model=assets/guard.glb
    [ $# -eq 0 ] || model=$(from_caller "$1")
    install_packages chromium
    install_web_site
    build
    node $site/bench/web/main.js "$model"
}
