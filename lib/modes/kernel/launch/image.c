#include "modes/kernel/launch/image.h"

const whittle_cl_term whittle_image_kinds[] = {
    { "image2d", 0x10F1, 2 },
    { "image3d", 0x10F2, 3 },
    { "image2d_array", 0x10F3, 3 },
    { "image1d", 0x10F4, 1 },
    { "image1d_array", 0x10F5, 2 },
    { "image1d_buffer", 0x10F6, 1 },
    { 0 },
};

const whittle_cl_term whittle_channel_orders[] = {
    { "r", 0x10B0, 1 },         { "a", 0x10B1, 1 },     { "rg", 0x10B2, 2 },
    { "ra", 0x10B3, 2 },        { "rgb", 0x10B4, 3 },   { "rgba", 0x10B5, 4 },
    { "bgra", 0x10B6, 4 },      { "argb", 0x10B7, 4 },  { "intensity", 0x10B8, 1 },
    { "luminance", 0x10B9, 1 }, { "depth", 0x10BD, 1 }, { "srgba", 0x10C1, 4 },
    { "sbgra", 0x10C2, 4 },     { "abgr", 0x10C3, 4 },  { 0 },
};

const whittle_cl_term whittle_channel_types[] = {
    { "snorm_int8", 0x10D0, 0, "char", true },
    { "snorm_int16", 0x10D1, 0, "short", true },
    { "unorm_int8", 0x10D2, 0, "uchar", true },
    { "unorm_int16", 0x10D3, 0, "ushort", true },
    { "unorm_short_565", 0x10D4, 1, "ushort", true },
    { "unorm_short_555", 0x10D5, 1, "ushort", true },
    { "unorm_int_101010", 0x10D6, 1, "uint", true },
    { "signed_int8", 0x10D7, 0, "char" },
    { "signed_int16", 0x10D8, 0, "short" },
    { "signed_int32", 0x10D9, 0, "int" },
    { "unsigned_int8", 0x10DA, 0, "uchar" },
    { "unsigned_int16", 0x10DB, 0, "ushort" },
    { "unsigned_int32", 0x10DC, 0, "uint" },
    { "half_float", 0x10DD, 0, "ushort", true },
    { "float", 0x10DE, 0, "float" },
    { 0 },
};

const whittle_cl_term whittle_addressing_modes[] = {
    { "none", 0x1130 },   { "clamp_to_edge", 0x1131 },   { "clamp", 0x1132 },
    { "repeat", 0x1133 }, { "mirrored_repeat", 0x1134 }, { 0 },
};

const whittle_cl_term whittle_filter_modes[] = {
    { "nearest", 0x1140 },
    { "linear", 0x1141, .rounds = true },
    { 0 },
};

const whittle_cl_term *whittle_cl_term_named(const whittle_cl_term *terms, whittle_text word)
{
    while (terms->word && !whittle_text_is(word, terms->word))
        terms++;
    return terms->word ? terms : NULL;
}

const whittle_cl_term *whittle_cl_term_of(const whittle_cl_term *terms, uint64_t code)
{
    while (terms->word && terms->code != code)
        terms++;
    return terms->word ? terms : NULL;
}

size_t whittle_image_values(const whittle_image *image)
{
    return image->extent[0] * image->extent[1] * image->extent[2] *
           (image->channel->number ? 1 : image->order->number);
}

bool whittle_image_halve(whittle_image *image)
{
    for (size_t i = WHITTLE_COUNT(image->extent); i-- > 0;) {
        /* One layer would make a 3D image a 2D one. */
        size_t least = i == 2 && image->kind == whittle_image_kinds + 1 ? 2 : 1;
        if (image->extent[i] / 2 >= least) {
            image->extent[i] /= 2;
            return true;
        }
    }
    return false;
}
