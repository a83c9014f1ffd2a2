/* The longest spelling that fits a word decides, as it does in the compilers: -include-pch is not
 * -include, and -mllvm is not -m. */
#include "toolchain/option.h"

#include <string.h>

static const struct row {
    unsigned roles;
    const char *name; /* for all spellings of the row; NULL if each is its own */

    /* Spellings, with spaces between them, by where the value is. */
    const char *alone, *joined, *separate, *either;
    size_t more; /* further words that belong to the option */
} rows[] = {
    { WHITTLE_ROLE_OUTPUT, .name = "-o", .either = "-o", .separate = "--output",
      .joined = "--output=" },
    { WHITTLE_ROLE_SIDE_OUTPUT | WHITTLE_ROLE_DEPENDENCY, .either = "-MF -MJ",
      .separate = "-dependency-file -dependency-dot", .joined = "-Wp,-MD, -Wp,-MMD," },
    { WHITTLE_ROLE_DEPENDENCY, .either = "-MT -MQ", .joined = "-M -Wp,-M",
      .alone = "--write-dependencies --write-user-dependencies -sys-header-deps" },
    { WHITTLE_ROLE_SIDE_OUTPUT | WHITTLE_ROLE_LINK, .joined = "-Wl,-Map= -Wl,-Map," },
    { WHITTLE_ROLE_SIDE_OUTPUT,
      .separate = "-aux-info -dumpdir --dumpdir -dumpbase --dumpbase -split-dwarf-output "
                  "--serialize-diagnostics -serialize-diagnostics -serialize-diagnostic-file "
                  "-diagnostic-log-file -header-include-file -opt-record-file -stack-usage-file",
      .joined = "-foptimization-record-file=" },
    { WHITTLE_ROLE_STAGE,
      .alone = "-c -S -E -fsyntax-only -emit-obj --compile --assemble --preprocess" },
    { WHITTLE_ROLE_FRONT_END, .alone = "-cc1" },
    { WHITTLE_ROLE_LEVEL | WHITTLE_ROLE_PORTABLE, .joined = "-O" },
    { WHITTLE_ROLE_LEVEL, .alone = "-cl-opt-disable" },
    { WHITTLE_ROLE_MACRO | WHITTLE_ROLE_LANGUAGE | WHITTLE_ROLE_PORTABLE, .name = "-D",
      .either = "-D", .separate = "--define-macro", .joined = "--define-macro=" },
    { WHITTLE_ROLE_MACRO | WHITTLE_ROLE_LANGUAGE | WHITTLE_ROLE_PORTABLE, .name = "-U",
      .either = "-U", .separate = "--undefine-macro", .joined = "--undefine-macro=" },
    { WHITTLE_ROLE_HEADERS | WHITTLE_ROLE_LANGUAGE | WHITTLE_ROLE_PORTABLE, .name = "-I",
      .either = "-I", .separate = "--include-directory", .joined = "--include-directory=" },
    { WHITTLE_ROLE_HEADERS | WHITTLE_ROLE_LANGUAGE | WHITTLE_ROLE_PORTABLE,
      .either = "-iquote -isystem -idirafter" },
    { WHITTLE_ROLE_INCLUDE | WHITTLE_ROLE_LANGUAGE | WHITTLE_ROLE_PORTABLE, .name = "-include",
      .either = "-include", .separate = "--include", .joined = "--include=" },
    { WHITTLE_ROLE_INCLUDE | WHITTLE_ROLE_LANGUAGE | WHITTLE_ROLE_PORTABLE, .name = "-imacros",
      .either = "-imacros", .separate = "--imacros", .joined = "--imacros=" },
    { WHITTLE_ROLE_PORTABLE, .either = "-iprefix -iwithprefix -iwithprefixbefore" },
    { WHITTLE_ROLE_TOOL, .name = "-B", .either = "-B", .separate = "--prefix" },
    { WHITTLE_ROLE_TOOL | WHITTLE_ROLE_LANGUAGE, .name = "--sysroot=", .separate = "--sysroot",
      .joined = "--sysroot=" },
    { WHITTLE_ROLE_TOOL | WHITTLE_ROLE_LANGUAGE, .either = "-isysroot" },
    { WHITTLE_ROLE_TOOL, .separate = "-include-pch -resource-dir",
      .joined = "-fplugin= -fpass-plugin=" },
    { WHITTLE_ROLE_LINK | WHITTLE_ROLE_LINK_PATH, .either = "-L -T",
      .separate = "--library-directory" },
    { WHITTLE_ROLE_LINK, .either = "-l -Tbss -Tdata -Ttext", .joined = "-Wl,",
      .separate = "-Xlinker --for-linker -u --force-link -z -e --entry -rpath" },
    { WHITTLE_ROLE_TARGET | WHITTLE_ROLE_LANGUAGE,
      .name = "--target=", .separate = "-target -triple", .joined = "--target=" },
    { WHITTLE_ROLE_LANGUAGE, .name = "-x", .either = "-x", .separate = "--language",
      .joined = "--language=" },
    { WHITTLE_ROLE_LANGUAGE | WHITTLE_ROLE_PORTABLE, .name = "-std=", .separate = "--std",
      .joined = "-std= --std=" },
    { WHITTLE_ROLE_LANGUAGE | WHITTLE_ROLE_PORTABLE, .alone = "-ansi -pthread" },
    { WHITTLE_ROLE_LANGUAGE, .joined = "-cl-std= -cl-ext -nostdinc -nogpu" },
    { WHITTLE_ROLE_LANGUAGE | WHITTLE_ROLE_PORTABLE | WHITTLE_ROLE_CODE,
      .alone = "-fsigned-char -fno-signed-char -funsigned-char -fno-unsigned-char "
               "-fshort-enums -fshort-wchar -fno-access-control",
      .joined = "-fopenmp" },
    { WHITTLE_ROLE_LANGUAGE | WHITTLE_ROLE_CODE, .alone = "-fgnu89-inline -fblocks -ffreestanding",
      .joined = "-m -fms- -fno-builtin" },
    { WHITTLE_ROLE_PORTABLE | WHITTLE_ROLE_CODE, .alone = "-fwrapv -fcommon",
      .joined = "-fno-strict-" },
    { WHITTLE_ROLE_MATH | WHITTLE_ROLE_PORTABLE | WHITTLE_ROLE_CODE, .alone = "-ffast-math" },
    { WHITTLE_ROLE_MATH | WHITTLE_ROLE_CODE,
      .alone = "-fassociative-math -ffinite-math-only -fno-signed-zeros -freciprocal-math "
               "-fsingle-precision-constant -funsafe-math-optimizations" },
    { WHITTLE_ROLE_MATH,
      .alone = "-cl-denorms-are-zero -cl-fast-relaxed-math -cl-finite-math-only "
               "-cl-fp32-correctly-rounded-divide-sqrt -cl-mad-enable -cl-no-signed-zeros "
               "-cl-single-precision-constant -cl-unsafe-math-optimizations" },
    { WHITTLE_ROLE_CODE, .joined = "-f",
      .either = "-fxray-always-instrument= -fxray-attr-list= -fxray-instruction-threshold= "
                "-fxray-instrumentation-bundle= -fxray-modes= -fxray-never-instrument=" },
    { WHITTLE_ROLE_WARNING, .alone = "-w", .joined = "-W -pedantic" },
    { WHITTLE_ROLE_OTHER, .joined = "-Wa, -Wp," },
    /* The rest of gcc and of clang, with -cc1. */
    { WHITTLE_ROLE_OTHER,
      .separate = "--CLASSPATH --analyzer-output --assert --bootclasspath --classpath --config "
                  "--dump --dumpbase-ext --dyld-prefix --embed-directory --encoding --extdirs "
                  "--for-assembler --include-directory-after --include-prefix "
                  "--include-with-prefix --include-with-prefix-after "
                  "--include-with-prefix-before --mhwdiv --no-system-header-prefix "
                  "--output-class-directory --param --print-file-name --print-prog-name "
                  "--resource --rtlib --specs --stdlib --system-header-prefix --vfsoverlay -A "
                  "-F -G -Hd -Hf -J -R -V -Xanalyzer -Xassembler -Xclang -Xclangas "
                  "-Xcuda-fatbinary -Xcuda-ptxas -Xf -Xmicrosoft-visualc-tools-root "
                  "-Xmicrosoft-visualc-tools-version -Xmicrosoft-windows-sdk-root "
                  "-Xmicrosoft-windows-sdk-version -Xmicrosoft-windows-sys-root -Xopenmp-target "
                  "-Xpreprocessor -Zlinker-input -add-plugin -alias_list -allowable_client "
                  "-analyze-function -analyzer-checker -analyzer-config "
                  "-analyzer-config-compatibility-mode -analyzer-constraints "
                  "-analyzer-disable-checker -analyzer-dump-egraph "
                  "-analyzer-inline-max-stack-depth -analyzer-inlining-mode -analyzer-max-loop "
                  "-analyzer-output -analyzer-purge -analyzer-store -arch -arch_only "
                  "-arcmt-migrate-report-output -as-secure-log-file -ast-dump-filter -ast-merge "
                  "-aux-target-cpu -aux-target-feature -aux-triple -b -bundle_loader -c-isystem "
                  "-ccc-arcmt-migrate -ccc-gcc-name -ccc-install-dir -ccc-objcmt-migrate "
                  "-chain-include -client_name -code-completion-at -compatibility_version "
                  "-coverage-data-file -coverage-notes-file -current_version -cxx-isystem "
                  "-darwin-target-variant -darwin-target-variant-triple -default-function-attr "
                  "-defsym -dsym-dir -dumpbase-ext -dwarf-debug-flags -dwarf-debug-producer "
                  "-dylib_file -dylinker_install_name -error-on-deserialized-decl "
                  "-exception-model -exported_symbols_list -fbracket-depth "
                  "-fcaret-diagnostics-max-lines -fconstant-string-class "
                  "-fconstexpr-backtrace-limit -fconstexpr-depth -fconstexpr-steps "
                  "-fcuda-include-gpubinary -fdebug-compilation-dir -fdiagnostics-format "
                  "-fdiagnostics-show-category -ferror-limit "
                  "-fexperimental-openacc-macro-override -filelist -filetype "
                  "-fintrinsic-modules-path -fmacro-backtrace-limit -fmodule-feature "
                  "-fmodule-implementation-of -fmodules-user-build-path -fnew-alignment "
                  "-fopenmp-host-ir-file-path -foperator-arrow-depth -force_load -framework "
                  "-fspell-checking-limit -ftabstop -ftemplate-backtrace-limit -ftemplate-depth "
                  "-ftrapv-handler -ftype-visibility -function-alignment -fvisibility "
                  "-fxray-instruction-threshold -gen-cdb-fragment-path -gnatO -h -hlsl-entry "
                  "-iapinotes-modules -iframework -iframeworkwithsysroot -image_base "
                  "-imultiarch -imultilib -init -install_name -internal-externc-isystem "
                  "-internal-iframework -internal-isystem -isystem-after -ivfsoverlay "
                  "-iwithsysroot -lazy_framework -lazy_library -load -main-file-name "
                  "-mdebug-pass -meabi -mfloat-abi -mfpmath -mlimit-float-precision "
                  "-mlink-bitcode-file -mlink-builtin-bitcode -mlink-cuda-bitcode -mllvm -mmlir "
                  "-module-dependency-dir -mregparm -mrelocation-model -msmall-data-limit "
                  "-mt-migrate-directory -mthread-model -mtp -multiply_defined "
                  "-multiply_defined_unused -objc-isystem -objcxx-isystem -object-file-name "
                  "-opt-record-format -opt-record-passes -output-asm-variant -pagezero_size "
                  "-pic-level -plugin -read_only_relocs -record-command-line "
                  "-reexport_framework -reexport_library -remap-file -seg1addr -seg_addr_table "
                  "-seg_addr_table_filename -segs_read_only_addr -segs_read_write_addr "
                  "-source-date-epoch -specs -split-dwarf-file -stack-protector "
                  "-stack-protector-buffer-size -stdlib++-isystem -sub_library -sub_umbrella "
                  "-target-abi -target-cpu -target-feature -target-linker-version -tune-cpu "
                  "-umbrella -undefined -unexported_symbols_list -vfsoverlay -weak_framework "
                  "-weak_library -weak_reference_mismatches -working-directory -wrapper" },
    /* Of gcc 16, and of gcc before 11. */
    { WHITTLE_ROLE_OTHER, .separate = "--output-pch -copyext -dialect -fdefaultbyte -fmodules-map "
                                      "-fmodules-map-file -preprocess -auxbase -auxbase-strip" },
    /* nvcc, and clang for CUDA. */
    { WHITTLE_ROLE_OTHER, .separate = "-Xcompiler -Xptxas -Xnvlink -Xcudafe -Xcicc -ccbin "
                                      "--gpu-architecture -code --gpu-code -rdc" },
    { WHITTLE_ROLE_OTHER | WHITTLE_ROLE_DEVICE, .separate = "-gencode --generate-code",
      .joined = "-gencode= --generate-code= --cuda-gpu-arch= --offload-arch=" },
    { WHITTLE_ROLE_OTHER | WHITTLE_ROLE_CUDA_STAGE,
      .alone = "-cubin --cubin -ptx --ptx -fatbin --fatbin -cuda --cuda -optix-ir --optix-ir -dc "
               "--device-c -dw --device-w -dlink --device-link --lib -run --run -keep --keep "
               "-emit-llvm --cuda-device-only --cuda-host-only --offload-device-only "
               "--offload-host-only" },
    { WHITTLE_ROLE_OTHER, .joined = "-Xarch_ -Xoffload-linker -Xopenmp-target= -plugin-arg-",
      .more = 1 },
    { WHITTLE_ROLE_OTHER, .alone = "-sectobjectsymbols -segaddr", .more = 2 },
    { WHITTLE_ROLE_OTHER, .alone = "-sectalign -sectcreate -sectorder -segcreate -segprot",
      .more = 3 },
};

typedef struct match {
    const struct row *row;
    size_t size;  /* of the spelling */
    size_t words; /* that follow */
} match;

/* The size of the longest of `spellings` that is `word`, or that may begin it. */
static size_t longest(const char *spellings, const char *word, bool may_begin)
{
    size_t best = 0;
    while (spellings && *spellings) {
        size_t size = strcspn(spellings, " ");
        if (size > best && strncmp(spellings, word, size) == 0 && (may_begin || !word[size]))
            best = size;
        spellings += size + (spellings[size] == ' ');
    }
    return best;
}

static match look_up(const char *word)
{
    static const struct row input = { .roles = WHITTLE_ROLE_INPUT },
                            unknown = { WHITTLE_ROLE_OTHER };
    if (word[0] != '-' || !word[1])
        return (match){ .row = &input };

    match best = { 0 };
    for (const struct row *row = rows; row < rows + WHITTLE_COUNT(rows); row++) {
        size_t either = longest(row->either, word, true);
        const match forms[] = {
            { .row = row, .size = longest(row->alone, word, false) },
            { .row = row, .size = longest(row->joined, word, true) },
            { .row = row, .size = longest(row->separate, word, false), .words = 1 },
            { .row = row, .size = either, .words = !word[either] },
        };
        for (size_t i = 0; i < WHITTLE_COUNT(forms); i++)
            best = forms[i].size > best.size ? forms[i] : best;
    }
    if (!best.row)
        return (match){ .row = &unknown, .size = strlen(word) };
    best.words += best.row->more;
    return best;
}

whittle_argument whittle_argument_read(whittle_arena *arena, const whittle_strings *words,
                                       size_t at)
{
    const char *word = words->items[at];
    match found = look_up(word);
    size_t count = WHITTLE_MIN(1 + found.words, words->count - at);
    return (whittle_argument){
        .roles = found.row->roles,
        .name = found.row->name ? found.row->name
                                : whittle_format(arena, "%.*s", (int)found.size, word),
        .value = count > 1 ? words->items[at + count - 1] : word + found.size,
        .words = { .items = whittle_arena_copy(arena, words->items + at, count, sizeof word),
                   .count = count,
                   .capacity = count },
    };
}

whittle_argument whittle_argument_with_value(whittle_arena *arena, const whittle_argument *option,
                                             const char *value)
{
    whittle_argument changed = *option;
    size_t count = option->words.count;
    const char *last = option->words.items[count - 1];
    int kept = (int)(strlen(last) - strlen(option->value));
    changed.words.items = whittle_arena_copy(arena, option->words.items, count, sizeof last);
    changed.words.items[count - 1] = whittle_format(arena, "%.*s%s", kept, last, value);
    changed.value = changed.words.items[count - 1] + kept;
    return changed;
}

bool whittle_argument_links(const whittle_argument *option, const char *name)
{
    return strcmp(option->name, "-l") == 0 && whittle_starts_with(name, "lib") &&
           whittle_starts_with(name + strlen("lib"), option->value) &&
           name[strlen("lib") + strlen(option->value)] == '.';
}
