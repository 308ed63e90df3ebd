// The fixed part of the kernel that expands a batch, one state to a thread.
//
// A word of a state is 64 bits, the low half first. `examine` is generated from the step program.
// It writes a successor with `begin`, `put` and `finish`, from staged.wgsl or direct.wgsl.

alias Word = vec2<u32>;

@group(0) @binding(1) var<storage, read_write> records: array<array<Word, RECORD>>;
@group(0) @binding(2) var<storage, read> tables: array<i32>;

// Where the state lies in the queue, and how many transitions it has so far.
var<private> position: u32;
var<private> fired: u32;
// STOP and OVERFLOW. With either, the successors are void.
var<private> raised: u32;

fn stop_if(condition: bool) {
    raised |= select(0u, STOP, condition);
}

// The bits of `word` from `shift` on.
fn gather(word: Word, shift: u32) -> u32 {
    let straddling = (word.x >> (shift & 31u)) | ((word.y << 1u) << (31u - (shift & 31u)));
    return select(straddling, word.y >> (shift & 31u), shift >= 32u);
}

// A word with `bits` from `shift` on.
fn spread(bits: u32, shift: u32) -> Word {
    let low = bits << (shift & 31u);
    return select(Word(low, (bits >> 1u) >> (31u - (shift & 31u))), Word(0u, low), shift >= 32u);
}

// Drivers disagree on signed division, so it is done on magnitudes.
fn magnitude(value: i32) -> u32 {
    return select(u32(value), 0u - u32(value), value < 0);
}

fn quotient(left: i32, right: i32) -> i32 {
    let size = magnitude(left) / max(magnitude(right), 1u);
    return i32(select(size, 0u - size, (left < 0) != (right < 0)));
}

fn rest(left: i32, right: i32) -> i32 {
    let size = magnitude(left) % max(magnitude(right), 1u);
    return i32(select(size, 0u - size, left < 0));
}

fn power(base: i32, exponent: i32) -> i32 {
    var result = 1u;
    var factor = u32(base);
    for (var bits = u32(exponent); bits != 0u; bits >>= 1u) {
        result *= select(1u, factor, (bits & 1u) != 0u);
        factor *= factor;
    }
    return i32(result);
}

// The first of `count` records. Beyond the capacity there is none, and the batch is void.
fn claim(count: u32) -> u32 {
    let first = atomicAdd(&control.records, count);
    if count > control.record_capacity - min(first, control.record_capacity) {
        raised |= OVERFLOW;
        return control.record_capacity;
    }
    return first;
}

@compute @workgroup_size(EXPAND_GROUP)
fn expand(@builtin(global_invocation_id) id: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    open_group(lane);
    if id.x < control.batch {
        position = control.head + id.x;
        load_state();
        examine();
    }
    close_group(lane);
    if raised != 0u {
        atomicOr(&control.flags, raised);
    }
    check_loops();
}
