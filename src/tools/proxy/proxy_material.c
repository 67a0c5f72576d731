#include "tools/proxy/proxy_material.h"

#include "tools/image/codec.h"
#include "tools/image/colour.h"
#include "tools/model/drawn_material.h"

#define SLOT_COUNT 4
#define LEAST_EMISSION 0.004F   // linear: what rounds to black in the dark
#define LEAST_VARIATION 0.06F   // the RMS of metalness and roughness about their means that earns a texture
#define LEAST_CUT_OUT 0.01F     // of the texels: fewer holes are not worth an alpha test
#define MOSTLY_TRANSLUCENT 0.5F // of the texels

static size_t texel_count(const mu_proxy *proxy) {
    return (size_t)proxy->maps.layout.width * proxy->maps.layout.height;
}

static void encode_texel(const mu_baked_texel *texel, const mu_material *material, const char *slot,
                         uint8_t *pixel) {
    mu_vec3 value = mu_v3(1, texel->roughness, texel->metallic);
    float alpha = 1;
    if (strcmp(slot, MU_SLOT_NORMAL) == 0) {
        value = mu_add_scaled(mu_v3(0.5F, 0.5F, 0.5F), mu_normalize(texel->normal), 0.5F);
    } else if (strcmp(slot, MU_SLOT_METALLIC_ROUGHNESS) != 0) {
        bool is_base = strcmp(slot, MU_SLOT_BASE_COLOUR) == 0;
        value = is_base ? texel->colour : texel->emission;
        value =
            mu_v3(mu_srgb_from_linear(value.x), mu_srgb_from_linear(value.y), mu_srgb_from_linear(value.z));
        alpha = is_base && material->alpha != MU_ALPHA_OPAQUE ? texel->opacity : 1;
    }
    const float channels[4] = {value.x, value.y, value.z, alpha};
    for (int i = 0; i < 4; i++) {
        pixel[i] = channels[i] > 0 ? (uint8_t)lroundf(255 * MU_MIN(channels[i], 1)) : 0;
    }
}

bool mu_proxy_set_texture(muster_job *job, const mu_proxy *proxy, int32_t material, const char *slot) {
    mu_model *model = proxy->model;
    mu_material *owner = &model->materials.items[material];
    mu_arena scratch = mu_job_arena(job);
    mu_pixels pixels = {proxy->maps.layout.width, proxy->maps.layout.height,
                        MU_NEW(&scratch, uint8_t, 4 * texel_count(proxy))};
    for (size_t i = 0; pixels.rgba && i < texel_count(proxy); i++) {
        encode_texel(&proxy->maps.texels[i], owner, slot, pixels.rgba + 4 * i);
    }
    mu_image image = {.name = "", .mime_type = "image/png"};
    mu_texture texture = {
        "", (int32_t)model->images.count, {MU_TEXTURE_CLAMP, MU_TEXTURE_CLAMP}, false, NULL};
    const mu_texture_use *old = mu_material_find_texture(owner, slot);
    owner->textures[old ? old - owner->textures : owner->texture_count++] =
        (mu_texture_use){.slot = slot, .texture = (int32_t)model->textures.count};
    bool ok = mu_job_check(job, &scratch) && mu_image_encode_png(job, &model->arena, &pixels, &image.encoded);
    (void)MU_LIST_PUSH(&model->arena, &model->images, image);
    (void)MU_LIST_PUSH(&model->arena, &model->textures, texture);
    mu_arena_clear(&scratch);
    return ok && mu_job_check(job, &model->arena);
}

mu_baked_texel mu_proxy_mean_texel(const mu_proxy *proxy) {
    mu_baked_texel mean = {0};
    for (const mu_baked_texel *texel = proxy->maps.texels; texel < proxy->maps.texels + texel_count(proxy);
         texel++) {
        mean.weight += texel->weight;
        float share = texel->weight > 0 ? texel->weight / mean.weight : 0;
        mean.metallic += share * (texel->metallic - mean.metallic);
        mean.roughness += share * (texel->roughness - mean.roughness);
        mean.bump += share * (texel->bump - mean.bump);
    }
    return mean;
}

static void choose_alpha_and_emission(const mu_proxy *proxy, mu_material *material) {
    float total = 0;
    float cut_out = 0;
    float translucent = 0;
    float brightest = 0;
    for (const mu_baked_texel *texel = proxy->maps.texels; texel < proxy->maps.texels + texel_count(proxy);
         texel++) {
        total += texel->weight;
        cut_out += texel->opacity < material->alpha_cutoff ? texel->weight : 0;
        translucent += texel->opacity > 0.05F && texel->opacity < 0.95F ? texel->weight : 0;
        brightest = fmaxf(brightest, fmaxf(texel->emission.x, fmaxf(texel->emission.y, texel->emission.z)));
    }
    if (!proxy->is_shell && proxy->probe->has_alpha) {
        material->alpha = translucent > MOSTLY_TRANSLUCENT * total ? MU_ALPHA_BLEND
                          : cut_out > LEAST_CUT_OUT * total        ? MU_ALPHA_MASK
                                                                   : MU_ALPHA_OPAQUE;
    }
    material->emissive[0] = material->emissive[1] = material->emissive[2] =
        brightest > LEAST_EMISSION ? 1 : 0;
}

// A lit level of an unlit character would pop.
static bool is_mostly_unlit(const mu_material_probe *probe) {
    const mu_posed_mesh *rest = &probe->subject->rest;
    float balance = 0;
    for (uint32_t i = 0; i < rest->surface.submesh_count; i++) {
        const mu_submesh *submesh = &rest->surface.submeshes[i];
        float side = mu_material_is_unlit(&probe->subject->appearance.looks[i].material) ? 1 : -1;
        for (size_t j = submesh->first_triangle;
             j < submesh->first_triangle + submesh->primitive->index_count / 3; j++) {
            balance += probe->seen[j] ? side * mu_length(mu_posed_mesh_face_normal(rest, j)) : 0;
        }
    }
    return balance > 0;
}

bool mu_proxy_add_material(muster_job *job, const mu_proxy *proxy, int32_t *material) {
    mu_model *model = proxy->model;
    mu_material made = mu_material_default();
    made.double_sided = proxy->shows_backs && !proxy->is_shell;
    made.textures = MU_NEW(&model->arena, mu_texture_use, SLOT_COUNT);
    choose_alpha_and_emission(proxy, &made);
    *material = (int32_t)model->materials.count;
    (void)MU_LIST_PUSH(&model->arena, &model->materials, made);
    return mu_job_check(job, &model->arena) &&
           mu_proxy_set_texture(job, proxy, *material, MU_SLOT_BASE_COLOUR) &&
           (made.emissive[0] == 0 || mu_proxy_set_texture(job, proxy, *material, MU_SLOT_EMISSIVE));
}

bool mu_proxy_set_metallic_roughness(muster_job *job, const mu_proxy *proxy, int32_t material) {
    mu_material *owner = &proxy->model->materials.items[material];
    mu_baked_texel mean = mu_proxy_mean_texel(proxy);
    float variance = 0;
    for (const mu_baked_texel *texel = proxy->maps.texels; texel < proxy->maps.texels + texel_count(proxy);
         texel++) {
        float deviation = hypotf(texel->metallic - mean.metallic, texel->roughness - mean.roughness);
        variance += texel->weight * deviation * deviation / mean.weight;
    }
    if (is_mostly_unlit(proxy->probe)) {
        owner->extended_shading = true;
        owner->passthrough = "{\"extensions\":{\"KHR_materials_unlit\":{}}}";
    } else if (variance > LEAST_VARIATION * LEAST_VARIATION) {
        return mu_proxy_set_texture(job, proxy, material, MU_SLOT_METALLIC_ROUGHNESS);
    }
    owner->metallic = mu_clamp(mean.metallic, 0, 1);
    owner->roughness = mu_clamp(mean.roughness, 0, 1);
    return true;
}
