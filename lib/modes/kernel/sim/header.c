/* What stands between < and >. */
#include "modes/kernel/sim/reader.h"

#include "base/pattern.h"
#include "modes/kernel/sim/sim.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Moves `*rest` past the next part of a value such as rgba:float. */
static const whittle_cl_term *take_term(const char **rest, const whittle_cl_term *terms)
{
    whittle_text word = { *rest, strcspn(*rest, ":") };
    *rest += word.size + ((*rest)[word.size] != '\0');
    return whittle_cl_term_named(terms, word);
}

static bool parse_extent(const char *text, whittle_image *image)
{
    double pixels = 1;
    for (size_t i = 0; i < WHITTLE_COUNT(image->extent); i++) {
        image->extent[i] = 1;
        if (i >= image->kind->number)
            continue;
        if ((i > 0 && *text++ != 'x') || !isdigit((unsigned char)*text))
            return false;
        char *end;
        image->extent[i] = strtoul(text, &end, 10);
        pixels *= (double)image->extent[i];
        text = end;
    }
    return !*text && pixels > 0 && pixels <= UINT32_MAX;
}

static whittle_status set_type(whittle_sim_reader *in, whittle_cl_type type,
                               whittle_kernel_arg *argument)
{
    if (argument->type.size)
        return whittle_sim_refuse(in, "the header has two types");
    argument->type = type;
    return WHITTLE_OK;
}

/* A word of the form KEY=VALUE. */
static whittle_status read_setting(whittle_sim_reader *in, const char *word,
                                   whittle_sim_header *given, whittle_kernel_arg *argument)
{
    whittle_text key = { word, strcspn(word, "=") };
    const char *value = word + key.size + 1;
    const struct {
        const char *key, **value;
    } names[] = { { "fill", &given->fill },
                  { "range", &given->range },
                  { "file", &argument->file },
                  { "share", &argument->shares } };
    whittle_image *image = &argument->image;
    whittle_sampler *sampler = &argument->sampler;
    whittle_cl_type type;

    for (size_t i = 0; i < WHITTLE_COUNT(names); i++) {
        if (whittle_text_is(key, names[i].key)) {
            *names[i].value = value;
            return WHITTLE_OK;
        }
    }
    if (whittle_text_is(key, "size") || whittle_text_is(key, "at")) {
        bool is_size = *word == 's';
        if (!whittle_sim_size(value, is_size ? &given->size : &argument->at) &&
            (is_size || strcmp(value, "0") != 0))
            return whittle_sim_refuse(in, "'%.40s' is not a positive number of bytes", word);
    } else if (whittle_text_is(key, "struct")) {
        if (!whittle_cl_type_read(in->arena, value, &type) || !type.count)
            return whittle_sim_refuse(
                in, "expected members and bytes of padding, as in struct=char,3,float*2");
        return set_type(in, type, argument);
    } else if (whittle_text_is(key, "format")) {
        image->order = take_term(&value, whittle_channel_orders);
        image->channel = take_term(&value, whittle_channel_types);
        if (!image->order || !image->channel || *value)
            return whittle_sim_refuse(
                in, "expected a channel order and type, as in format=rgba:unorm_int8");
        return set_type(in, whittle_cl_scalar(image->channel->element), argument);
    } else if (whittle_text_is(key, "sampler")) {
        sampler->addressing = take_term(&value, whittle_addressing_modes);
        sampler->filter = take_term(&value, whittle_filter_modes);
        sampler->normalized = strcmp(value, "normalized") == 0;
        if (!sampler->addressing || !sampler->filter || (*value && !sampler->normalized))
            return whittle_sim_refuse(in, "expected sampler=ADDRESSING:FILTER[:normalized], as in "
                                          "sampler=clamp_to_edge:nearest");
        return set_type(in, whittle_cl_scalar("uchar"), argument);
    } else {
        image->kind = whittle_cl_term_named(whittle_image_kinds, key);
        if (!image->kind)
            return whittle_sim_refuse(in, "unknown word '%.40s' in the header", word);
        if (!parse_extent(value, image))
            return whittle_sim_refuse(in, "an %s needs %u positive numbers with an x between them",
                                      image->kind->word, image->kind->number);
    }
    return WHITTLE_OK;
}

static whittle_status read_header_word(whittle_sim_reader *in, const char *word,
                                       whittle_sim_header *given, whittle_kernel_arg *argument)
{
    const struct {
        const char *word;
        bool *flag;
    } flags[] = {
        { "dump", &argument->dump },      { "hex", &given->hex },
        { "noinit", &argument->no_init }, { "null", &argument->null },
        { "ro", &argument->read_only },   { "wo", &argument->write_only },
    };
    for (size_t i = 0; i < WHITTLE_COUNT(flags); i++) {
        if (strcmp(word, flags[i].word) == 0) {
            *flags[i].flag = true;
            return WHITTLE_OK;
        }
    }

    if (strchr(word, '='))
        return read_setting(in, word, given, argument);
    if (!whittle_cl_scalar(word).size)
        return whittle_sim_refuse(in, "unknown word '%.40s' in the header", word);
    return set_type(in, whittle_cl_scalar(word), argument);
}

whittle_status whittle_sim_read_header(whittle_sim_reader *in, whittle_sim_header *given,
                                       whittle_kernel_arg *argument)
{
    for (in->at++;;) {
        in->at += strspn(in->at, WHITTLE_SIM_SPACES);
        size_t size = strcspn(in->at, WHITTLE_SIM_SPACES "\n#>");
        if (size == 0)
            break;
        WHITTLE_TRY(read_header_word(in, whittle_sim_take(in, size), given, argument));
    }
    if (*in->at != '>')
        return whittle_sim_refuse(in, "the header lacks its '>'");
    in->at++;
    int sources = !!given->fill + !!given->range + !!argument->file + !!argument->shares +
                  argument->no_init + argument->null;
    const whittle_image *image = &argument->image;
    if (sources > 1)
        return whittle_sim_refuse(
            in, "only one of fill, range, file, share, noinit and null may be given");
    if (argument->read_only && argument->write_only)
        return whittle_sim_refuse(in, "only one of ro and wo may be given");
    if (argument->null && (given->size || argument->dump))
        return whittle_sim_refuse(in, "a null pointer has no size and cannot be dumped");
    if (argument->at && !argument->shares)
        return whittle_sim_refuse(in, "at= needs share=");
    if (argument->sampler.addressing && (sources || given->size || image->kind))
        return whittle_sim_refuse(in, "a sampler has no size and no values");
    if (!image->kind != !image->order || (image->kind && (argument->null || argument->shares)))
        return whittle_sim_refuse(
            in, "an image is given as in <image2d=640x480 format=rgba:float fill=0>");
    if (image->kind)
        given->size = whittle_image_values(image) * argument->type.size;
    if (!argument->null && !argument->sampler.addressing && !given->size)
        return whittle_sim_refuse(in, "the header lacks size=BYTES");
    return WHITTLE_OK;
}

bool whittle_launch_reads(whittle_arena *arena, whittle_text text, const char *name)
{
    const whittle_pattern *word = whittle_pattern_of(arena, "[<\\s]file=(?:\\./)*([^\\s>]+)");

    for (whittle_match match; text.size > 0 && whittle_pattern_next(arena, word, &text, &match);)
        if (whittle_text_is(match.groups[1], name))
            return true;
    return false;
}
