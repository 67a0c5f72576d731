// What a material looks like, where that is said by a glTF extension and not by the model's own fields.
#ifndef MU_TOOLS_MODEL_DRAWN_MATERIAL_H
#define MU_TOOLS_MODEL_DRAWN_MATERIAL_H

#include "tools/model/model.h"

// The material in core terms: a specular-glossiness one has its diffuse colour, and glass is blended.
mu_material mu_material_as_drawn(const mu_material *material);

bool mu_material_is_unlit(const mu_material *material);

// As mu_material_find_texture(), but a diffuse texture stands for the base colour.
const mu_texture_use *mu_material_drawn_texture(const mu_material *material, const char *slot);

#endif
