// Turns baked maps into a model's material and images.
#ifndef MU_TOOLS_PROXY_PROXY_MATERIAL_H
#define MU_TOOLS_PROXY_PROXY_MATERIAL_H

#include "tools/proxy/proxy.h"

// Adds a material to the model, with the base colour and any emission.
bool mu_proxy_add_material(muster_job *job, const mu_proxy *proxy, int32_t *material);

// Encodes one of the maps, such as MU_SLOT_NORMAL, as a new image in that slot of the material.
bool mu_proxy_set_texture(muster_job *job, const mu_proxy *proxy, int32_t material, const char *slot);

// As factors where one value will do, and as a texture where it will not.
bool mu_proxy_set_metallic_roughness(muster_job *job, const mu_proxy *proxy, int32_t material);

// Over the texels of the charts.
mu_baked_texel mu_proxy_mean_texel(const mu_proxy *proxy);

#endif
