// A take between its curves and its clip: the nodes and morphs that it moves, sampled.
#ifndef MU_TOOLS_IO_FBX_TAKE_H
#define MU_TOOLS_IO_FBX_TAKE_H

#include "tools/io/fbx/reader.h"

// Times ascend from the take's start, and stay distinct as floats.
typedef struct mu_fbx_track {
    int32_t fbx_node;
    size_t count;
    double *times;
    mu_fbx_node_pose *poses; // NULL in a track of morphs
    bool keyed[3];           // whether the file has curves for translation, rotation and scale
    float *weights;          // all the FBX node's morphs at each time
} mu_fbx_track;

typedef struct mu_fbx_take {
    const char *name;
    MU_LIST(mu_fbx_track) tracks;
} mu_fbx_take;

#endif
