/* Images and samplers: their words in a launch file, and their numbers in OpenCL. */
#ifndef WHITTLE_MODES_KERNEL_LAUNCH_IMAGE_H
#define WHITTLE_MODES_KERNEL_LAUNCH_IMAGE_H

#include "modes/kernel/launch/types.h"

typedef struct whittle_cl_term {
    const char *word;
    unsigned code;

    /* The dimensions of a kind of image, or the channels of an order. For a channel type it is 1
     * if one value holds the whole pixel. */
    unsigned number;
    const char *element; /* of a channel type */
    bool rounds;         /* a channel type or filter whose precision OpenCL leaves open */
} whittle_cl_term;

/* Each ends with a zeroed term. */
extern const whittle_cl_term whittle_image_kinds[], whittle_channel_orders[],
    whittle_channel_types[], whittle_addressing_modes[], whittle_filter_modes[];

/* NULL if there is none. */
const whittle_cl_term *whittle_cl_term_named(const whittle_cl_term *terms, whittle_text word);
const whittle_cl_term *whittle_cl_term_of(const whittle_cl_term *terms, uint64_t code);

typedef struct whittle_image {
    const whittle_cl_term *kind; /* NULL for an argument that is no image */
    const whittle_cl_term *order, *channel;
    size_t extent[3]; /* as a region: the layers of an array come last, and the rest are 1 */
} whittle_image;

typedef struct whittle_sampler {
    const whittle_cl_term *addressing; /* NULL for an argument that is no sampler */
    const whittle_cl_term *filter;
    bool normalized;
} whittle_sampler;

/* How many values of the channel's element the image holds. */
size_t whittle_image_values(const whittle_image *image);

/* Half as large in its last dimension that can be. False for a single pixel. */
bool whittle_image_halve(whittle_image *image);

#endif
