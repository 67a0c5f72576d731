// glTF 2.0, as .glb and .gltf. docs/files.md says what passes through and how levels are stored.
#ifndef MU_TOOLS_IO_GLTF_GLTF_H
#define MU_TOOLS_IO_GLTF_GLTF_H

#include "tools/io/common/format.h"

mu_reader mu_gltf_read;
mu_writer mu_gltf_write;

#endif
