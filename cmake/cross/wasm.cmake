# WebAssembly with SIMD and no threads, on Debian's wasi-libc. Tests run under Node.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR wasm32)
set(WASI TRUE)
set(CMAKE_C_COMPILER clang)
set(CMAKE_CXX_COMPILER clang++)
set(CMAKE_C_COMPILER_TARGET wasm32-wasi)
set(CMAKE_CXX_COMPILER_TARGET wasm32-wasi)
set(CMAKE_C_FLAGS_INIT "-msimd128 -mbulk-memory -mnontrapping-fptoint -msign-ext")
set(CMAKE_CXX_FLAGS_INIT "${CMAKE_C_FLAGS_INIT} -fno-exceptions")
# With the stack first, an overflow traps in place of overwriting data. -O0 keeps clang from running whichever
# wasm-opt is on the path.
set(CMAKE_EXE_LINKER_FLAGS_INIT "-O0 -Wl,--stack-first,-z,stack-size=1048576")
# Node 20 can crash if its WASI functions are called by the fast path.
set(CMAKE_CROSSCOMPILING_EMULATOR node --no-warnings --no-turbo-fast-api-calls ${CMAKE_CURRENT_LIST_DIR}/wasi/run.mjs)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(MUSTER_SHARED_LIBRARIES OFF CACHE BOOL "")
