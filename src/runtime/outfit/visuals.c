// The rigid items that a wearer's equipment shows. Each wearer has a linked list of them.
#include "runtime/outfit/outfits.h"

static void remove_visuals(mu_outfits *outfits, uint32_t *link, uint32_t slot) {
    while (*link) {
        uint32_t number = *link;
        mu_attached_visual *visual = &outfits->visuals.items[number - 1];
        if (slot != MUSTER_NONE && visual->slot != slot) {
            link = &visual->next;
            continue;
        }
        (void)muster_despawn_item(outfits->world, visual->item);
        *link = visual->next;
        visual->next = outfits->first_free_visual;
        outfits->first_free_visual = number;
    }
}

void mu_wearer_remove_visuals(mu_outfits *outfits, mu_wearer *wearer, uint32_t slot) {
    remove_visuals(outfits, &wearer->first_visual, slot);
}

// Puts it at the head of the list.
static bool add_visual(mu_outfits *outfits, const mu_wearer *wearer, uint32_t slot,
                       const mu_stored_visual *visual, uint32_t *list) {
    if (!outfits->first_free_visual) {
        if (!MU_LIST_PUSH(&outfits->arena, &outfits->visuals, (mu_attached_visual){0})) {
            return mu_outfits_fail_memory(outfits);
        }
        outfits->first_free_visual = (uint32_t)outfits->visuals.count;
    }
    muster_kind kind = mu_wardrobe_instance_prop(outfits, wearer->wardrobe, visual->prop);
    muster_item item = kind.generation ? muster_spawn_item(outfits->world, kind) : (muster_item){0, 0};
    if (item.generation == 0) {
        return false;
    }
    mu_item_give_to_module(outfits->world, item);
    uint32_t number = outfits->first_free_visual;
    outfits->first_free_visual = outfits->visuals.items[number - 1].next;
    outfits->visuals.items[number - 1] = (mu_attached_visual){slot, item, *list};
    *list = number;
    return muster_attach(outfits->world, item, wearer->character, visual->socket, &visual->offset);
}

bool mu_wearer_show_item(mu_outfits *outfits, mu_wearer *wearer, uint32_t slot, uint32_t item) {
    const mu_wardrobe_asset *tables = &wearer->wardrobe->tables;
    mu_stored_range visuals = item == MUSTER_NONE ? (mu_stored_range){0, 0} : tables->items[item].visuals;
    uint32_t added = 0;
    for (uint32_t i = 0; i < visuals.count; i++) {
        const mu_stored_visual *visual = &tables->visuals[visuals.first + i];
        if (tables->filters[visual->filter + slot] && !add_visual(outfits, wearer, slot, visual, &added)) {
            remove_visuals(outfits, &added, MUSTER_NONE);
            return false;
        }
    }
    remove_visuals(outfits, &wearer->first_visual, slot);
    uint32_t *end = &wearer->first_visual;
    while (*end) {
        end = &outfits->visuals.items[*end - 1].next;
    }
    *end = added;
    return true;
}

bool mu_wearer_show_items(mu_outfits *outfits, mu_wearer *wearer) {
    bool done = true;
    for (size_t i = 0; i < mu_wearer_item_count(wearer); i++) {
        const mu_equipped_item *equipped = &wearer->equipment[i];
        done &= equipped->item == MUSTER_NONE ||
                mu_wearer_show_item(outfits, wearer, equipped->slot, equipped->item);
    }
    return done;
}

void mu_outfits_despawn_visuals(mu_outfits *outfits) {
    for (size_t i = 0; i < outfits->wearers.count; i++) {
        mu_wearer_remove_visuals(outfits, &outfits->wearers.items[i], MUSTER_NONE);
    }
}
