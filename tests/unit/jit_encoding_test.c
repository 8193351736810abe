/* Both encoders against a disassembler. Each case gives low-level instructions, and what LLVM must read in
 * their bytes. It runs on any host. */
#include "base/text.h"
#include "check.h"
#include "jit/arm64/encode.h"
#include "jit/x64/encode.h"

#include <ctype.h>
#include <stdarg.h>

static base_arena arena;
static jit_target target;
static jit_assembler assembler;
static base_text expected;

#define R(number) jit_in(number)
#define V(number) jit_in(JIT_FIRST_VECTOR + (number))
#define K(value) jit_immediate(value)
#define PUT(...) JIT_EMIT(&assembler, __VA_ARGS__)
#define CASE(text, ...) (expect("%s", text), PUT(__VA_ARGS__))
/* For the operands result, a, b. */
#define OF(text, operation, type, to, first, second) \
    CASE(text, operation, type, .result = to, .a = first, .b = second)
#define ON_LANES(text, operation, type, to, first, second) \
    CASE(text, LANES, type, .lanes = JIT_LANES_##operation, .result = to, .a = first, .b = second)
#define NONE JIT_NOTHING

/* Semicolons separate instructions. */
static BASE_PRINTF(1, 2) void expect(const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    base_text_printf(&expected, "%s;", text);
}

static void start(jit_target chosen)
{
    target = chosen;
    assembler = (jit_assembler){.function = jit_function_new(&arena, &target)};
    jit_assembler_start(&assembler);
    base_text_truncate(&expected, 0);
}

/* Drops the spaces, and a comment. */
static const char *squeezed(char *text, const char *comment)
{
    char *end = strstr(text, comment), *to = text;
    for (const char *from = text; *from && from != end; from++)
        if (!isspace((unsigned char)*from)) *to++ = *from;
    *to = '\0';
    return text;
}

static void compare(const char *options, const char *comment)
{
    FILE *file = fopen("code.txt", "w");
    REQUIRE(file);
    for (uint32_t i = 0; i < assembler.bytes.count; i++)
        (void)fprintf(file, "%u\n", assembler.bytes.items[i]);
    REQUIRE(fclose(file) == 0);
    char line[256];
    (void)snprintf(line, sizeof line, "llvm-mc --disassemble %s code.txt", options);
    FILE *listing = popen(line, "r"); /* NOLINT(cert-env33-c) */
    REQUIRE(listing);
    char *all = base_text_take(&expected), *wanted = strtok(all, ";");
    while (fgets(line, sizeof line, listing)) {
        if (!*squeezed(line, comment) || line[0] == '.') continue;
        REQUIRE(wanted && check_failures < 20);
        CHECK_STRING(line, squeezed(wanted, comment));
        wanted = strtok(NULL, ";");
    }
    CHECK(!wanted);
    CHECK_EQUAL(pclose(listing), 0);
    base_free(all);
}

/* ---- x86-64 ---- */

static void start_x64(uint32_t features)
{
    start(jit_x64_target(BASE_CONVENTION_SYSTEM_V, BASE_PROCESSOR_BASELINE | features));
}

static void compare_x64(void)
{
    compare("--triple=x86_64 --output-asm-variant=1", "#");
}

static const char *const words[] = {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi",
                                    "r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15"};

static void x64_names_every_register_and_address(void)
{
    static const char *const bytes[] = {"al",  "cl",  "dl",   "bl",   "spl",  "bpl",  "sil",  "dil",
                                        "r8b", "r9b", "r10b", "r11b", "r12b", "r13b", "r14b", "r15b"};
    static const struct {
        int32_t value;
        const char *text;
    } offsets[] = {{0, ""}, {127, "+127"}, {128, "+128"}, {-128, "-128"}, {-129, "-129"}};
    start_x64(BASE_PROCESSOR_AVX);
    for (unsigned i = 0; i < 16 * 16 * BASE_COUNT(offsets); i++) {
        unsigned base = i % 16, other = i / 16 % 16, scale = 1 + i % 3;
        int32_t offset = offsets[i / 256].value;
        const char *text = offsets[i / 256].text;
        expect("mov %s, qword ptr [%s%s]", words[other], words[base], text);
        PUT(MOVE, JIT_I8, .result = R(other), .a = jit_at(base, offset));
        expect("mov byte ptr [%s%s], %s", words[base], text, bytes[other]);
        PUT(STORE, JIT_U1, .a = jit_at(base, offset), .b = R(other));
        if (other == X64_RSP) continue;
        expect("vmovups xmm%u, xmmword ptr [%s+%u*%s%s]", base, words[base], 1U << scale, words[other], text);
        PUT(MOVE, JIT_VECTOR, .result = V(base), .a = jit_at_index(base, other, scale, offset));
    }
    compare_x64();
}

static void x64_encodes_integers(void)
{
    start_x64(0);
    OF("xor r9d, r9d", MOVE, JIT_I8, R(9), K(0), NONE);
    OF("mov eax, 4294967295", MOVE, JIT_I4, R(0), K(-1), NONE);
    OF("mov rax, -1", MOVE, JIT_I8, R(0), K(-1), NONE);
    OF("movabs r8, 4294967296", MOVE, JIT_I8, R(8), K(INT64_C(1) << 32), NONE);
    OF("movsx esi, word ptr [rdi]", MOVE, JIT_I2, R(6), jit_at(7, 0), NONE);
    OF("mov word ptr [rdi], 300", STORE, JIT_U2, NONE, jit_at(7, 0), K(300));
    OF("lea eax, [rcx+rdx]", ADD, JIT_I4, R(0), R(1), R(2));
    OF("add r12, 128", ADD, JIT_I8, R(12), R(12), K(128));
    OF("mov r11, rcx; sub r11, rax; mov rax, r11", SUBTRACT, JIT_I8, R(0), R(1), R(0));
    OF("movabs r11, 4294967296; xor rax, r11", XOR, JIT_I8, R(0), R(0), K(INT64_C(1) << 32));
    OF("movzx eax, sil", AND, JIT_I4, R(0), R(6), K(255));
    OF("lea rax, [r13+4*r13]", MULTIPLY, JIT_I8, R(0), R(13), K(5));
    OF("imul eax, ecx, 1000", MULTIPLY, JIT_I4, R(0), R(1), K(1000));
    OF("mov rax, rsi; cqo; idiv rdi; mov rbx, rdx", REMAINDER, JIT_I8, R(3), R(6), R(7));
    OF("mov eax, esi; xor edx, edx; div edi", DIVIDE, JIT_U4, R(0), R(6), R(7));
    OF("mov rax, rsi; mul rdi", MULTIPLY_HIGH, JIT_U8, R(2), R(6), R(7));
    OF("sar eax, 31", SHIFT_RIGHT, JIT_I4, R(0), R(0), K(63));
    OF("mov ecx, edx; rol rax, cl", ROTATE_LEFT, JIT_I8, R(0), R(0), R(2));
    OF("popcnt r8, r9", COUNT_ONES, JIT_I8, R(8), R(9), NONE);
    OF("bswap r10d", SWAP_BYTES, JIT_I4, R(10), R(10), NONE);
    OF("mov r11d, 63; bsr eax, ecx; cmove eax, r11d; xor eax, 31", LEADING_ZEROS, JIT_I4, R(0), R(1), NONE);
    OF("mov eax, edx; xchg word ptr [rcx], ax", EXCHANGE, JIT_U2, R(0), R(1), R(2));
    CASE("movsxd rax, r8d", EXTEND, JIT_I8, .from = JIT_I4, .result = R(0), .a = R(8));
    CASE("xor esi, esi; cmp rax, rcx; setb sil", COMPARE, JIT_I8, .condition = IR_BELOW, .result = R(6),
         .a = R(0), .b = R(1));
    CASE("test edx, edx; cmovge rax, rcx", SELECT, JIT_I4, .condition = IR_LESS, .result = R(0), .a = R(2),
         .b = K(0), .c = R(0), .d = R(1));
    OF("movaps xmm15, xmm1; movaps xmm1, xmm2; subsd xmm1, xmm15", SUBTRACT, JIT_R8, V(1), V(2), V(1));
    compare_x64();
}

static void x64_encodes_extensions(void)
{
    start_x64(BASE_PROCESSOR_AVX | BASE_PROCESSOR_FMA | BASE_PROCESSOR_BMI);
    OF("shrx r8, rsi, r9", SHIFT_RIGHT, JIT_U8, R(8), R(6), R(9));
    OF("tzcnt eax, r12d", TRAILING_ZEROS, JIT_I4, R(0), R(12), NONE);
    OF("vdivss xmm8, xmm1, dword ptr [r9+4]", DIVIDE, JIT_R4, V(8), V(1), jit_at(9, 4));
    OF("vsqrtsd xmm0, xmm9, xmm9", SQUARE_ROOT, JIT_R8, V(0), V(9), NONE);
    OF("vmovq r9, xmm3", REINTERPRET, JIT_I8, R(9), V(3), NONE);
    OF("vpextrw eax, xmm9, 5; movsx eax, ax", EXTRACT_LANE, JIT_I2, R(0), V(9), K(5));
    CASE("vfmadd231sd xmm0, xmm1, xmm2", MULTIPLY_ADD, JIT_R8, .result = V(0), .a = V(1), .b = V(2),
         .c = V(0));
    CASE("vcvttss2si rax, xmm1", CONVERT, JIT_I8, .from = JIT_R4, .result = R(0), .a = V(1));
    CASE("vroundsd xmm0, xmm1, xmm1, 9", ROUND, JIT_R8, .rounding = JIT_DOWNWARD, .result = V(0), .a = V(1));
    CASE("vpinsrq xmm0, xmm1, r8, 1", INSERT_LANE, JIT_I8, .result = V(0), .a = V(1), .b = K(1), .c = R(8));
    ON_LANES("vpaddusw xmm0, xmm1, xmm12", ADD_SATURATED, JIT_U2, V(0), V(1), V(12));
    ON_LANES("vpminsb xmm0, xmm1, xmm2", MINIMUM, JIT_I1, V(0), V(1), V(2));
    ON_LANES("vpcmpgtq xmm0, xmm1, xmm2", GREATER, JIT_I8, V(0), V(1), V(2));
    ON_LANES("vcmpleps xmm0, xmm2, xmm1", GREATER_EQUAL, JIT_R4, V(0), V(1), V(2));
    ON_LANES("vpsraw xmm9, xmm1, 3", SHIFT_RIGHT, JIT_I2, V(9), V(1), K(3));
    ON_LANES("vpshufd xmm0, xmm1, 238; vpmovzxwd xmm0, xmm0", WIDEN_UPPER, JIT_U2, V(0), V(1), NONE);
    ON_LANES("vpmovmskb r8d, xmm1", SIGNS, JIT_I1, R(8), V(1), NONE);
    compare_x64();
}

/* ---- ARM64 ---- */

static void compare_arm64(void)
{
    compare("--triple=aarch64", "//");
}

/* Every run of ones, at every rotation and period. */
static void arm64_encodes_every_mask(void)
{
    start(jit_arm64_target());
    for (unsigned period = 2; period <= 64; period *= 2) {
        for (unsigned i = 0; i < (period - 1) * period; i++) {
            uint64_t mask = 0;
            for (unsigned bit = 0; bit < 64; bit++)
                mask |= (uint64_t)((bit + i) % period <= i / period) << bit;
            expect("eor x1, x2, #%#llx", (unsigned long long)mask);
            PUT(XOR, JIT_I8, .result = R(1), .a = R(2), .b = K((int64_t)mask));
            if (period == 64) continue;
            expect("eor w1, w2, #%#x", (uint32_t)mask);
            PUT(XOR, JIT_I4, .result = R(1), .a = R(2), .b = K((int32_t)mask));
        }
    }
    compare_arm64();
}

static void arm64_encodes_integers(void)
{
    start(jit_arm64_target());
    OF("mov x1, #-2", MOVE, JIT_I8, R(1), K(-2), NONE);
    OF("mov x1, #4660; movk x1, #22136, lsl #32", MOVE, JIT_I8, R(1), K(0x567800001234), NONE);
    OF("ldrsh w1, [x2, #8190]", MOVE, JIT_I2, R(1), jit_at(2, 8190), NONE);
    OF("ldur x1, [x2, #-256]", MOVE, JIT_I8, R(1), jit_at(2, -256), NONE);
    OF("sub x16, x2, #257; ldr x1, [x16]", MOVE, JIT_I8, R(1), jit_at(2, -257), NONE);
    OF("ldr w1, [x2, x3, lsl #2]", MOVE, JIT_I4, R(1), jit_at_index(2, 3, 2, 0), NONE);
    OF("add x16, x2, x3, lsl #3; str d1, [x16, #24]", STORE, JIT_R8, NONE, jit_at_index(2, 3, 3, 24), V(1));
    OF("strb wzr, [sp, #1]", STORE, JIT_U1, NONE, jit_at(ARM64_STACK, 1), K(0));
    CASE("stlr x1, [x2]", STORE, JIT_I8, .flags = JIT_RELEASES, .a = jit_at(2, 0), .b = R(1));
    OF("sub w1, w2, #4095", ADD, JIT_I4, R(1), R(2), K(-4095));
    OF("mov x17, #4097; add x1, x2, x17", ADD, JIT_I8, R(1), R(2), K(4097));
    OF("sdiv w16, w2, w3; msub w1, w16, w3, w2", REMAINDER, JIT_I4, R(1), R(2), R(3));
    OF("umulh x1, x2, x3", MULTIPLY_HIGH, JIT_U8, R(1), R(2), R(3));
    OF("lsl x1, x2, #5", SHIFT_LEFT, JIT_I8, R(1), R(2), K(5));
    OF("asr w1, w2, w3", SHIFT_RIGHT, JIT_I4, R(1), R(2), R(3));
    OF("ror w1, w2, #27", ROTATE_LEFT, JIT_I4, R(1), R(2), K(5));
    OF("rbit x1, x2; clz x1, x1", TRAILING_ZEROS, JIT_I8, R(1), R(2), NONE);
    OF("rev x1, x2", SWAP_BYTES, JIT_I8, R(1), R(2), NONE);
    CASE("sxtb w1, w2", EXTEND, JIT_I4, .from = JIT_I1, .result = R(1), .a = R(2));
    CASE("cmp x2, #7; cset w1, lo", COMPARE, JIT_I8, .condition = IR_BELOW, .result = R(1), .a = R(2),
         .b = K(7));
    CASE("dmb ishld", FENCE, 0, .flags = JIT_ACQUIRES);
    compare_arm64();
}

static void arm64_encodes_floats(void)
{
    start(jit_arm64_target());
    OF("fmin d0, d17, d2", MINIMUM, JIT_R8, V(0), V(17), V(2));
    OF("fmov w1, s2", REINTERPRET, JIT_I4, R(1), V(2), NONE);
    OF("smov w1, v2.h[5]", EXTRACT_LANE, JIT_I2, R(1), V(2), K(5));
    CASE("fmadd s0, s1, s2, s3", MULTIPLY_ADD, JIT_R4, .result = V(0), .a = V(1), .b = V(2), .c = V(3));
    CASE("fcvtzu x1, s2", CONVERT, JIT_U8, .from = JIT_R4, .result = R(1), .a = V(2));
    CASE("scvtf d1, w2", CONVERT, JIT_R8, .from = JIT_I4, .result = V(1), .a = R(2));
    CASE("frintp d0, d1", ROUND, JIT_R8, .rounding = JIT_UPWARD, .result = V(0), .a = V(1));
    CASE("mov v0.s[2], v1.s[0]", INSERT_LANE, JIT_R4, .result = V(0), .a = V(0), .b = K(2), .c = V(1));
    ON_LANES("uqadd v0.8h, v1.8h, v2.8h", ADD_SATURATED, JIT_U2, V(0), V(1), V(2));
    ON_LANES("cmhi v0.2d, v1.2d, v2.2d", GREATER, JIT_U8, V(0), V(1), V(2));
    ON_LANES("fdiv v0.2d, v1.2d, v2.2d", DIVIDE, JIT_R8, V(0), V(1), V(2));
    ON_LANES("sshr v0.16b, v1.16b, #3", SHIFT_RIGHT, JIT_I1, V(0), V(1), K(3));
    ON_LANES("dup v0.4s, w1", BROADCAST, JIT_I4, V(0), R(1), NONE);
    ON_LANES("ushll2 v0.4s, v1.8h, #0", WIDEN_UPPER, JIT_U2, V(0), V(1), NONE);
    ON_LANES("sqxtn v0.8b, v1.8h; sqxtn2 v0.16b, v2.8h", NARROW_SATURATED, JIT_I2, V(0), V(1), V(2));
    ON_LANES("frintm v0.4s, v1.4s", ROUND, JIT_R4, V(0), V(1), K(JIT_DOWNWARD));
    compare_arm64();
}

int main(void)
{
    x64_names_every_register_and_address();
    x64_encodes_integers();
    x64_encodes_extensions();
    arm64_encodes_every_mask();
    arm64_encodes_integers();
    arm64_encodes_floats();
    base_arena_free(&arena);
    return check_finish();
}
