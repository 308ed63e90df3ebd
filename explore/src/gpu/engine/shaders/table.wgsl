// The exact set of states: open addressing, on 32-bit atomics with no ordering between them.
//
// A key is KEY words, none of them 0, and each word of a slot is written once. A thread claims or
// matches the words of a slot from the first on, and tries the next slot at the first that differs.
// So threads with one key take one course, exactly one of them writes the last word, a slot that has
// been begun is always completed, and nobody waits.

// The records or, while the table grows, a shard of the old one.
@group(0) @binding(1) var<storage, read_write> input: array<u32>;

var<workgroup> added: atomic<u32>;
var<workgroup> first_position: u32;

struct Place {
    shard: u32,
    slot: u32,
    added: bool,
}

// A word of the key of the state at `input[start]`, or of the key that is stored there.
fn key(start: u32, word: u32, stored: bool) -> u32 {
    if stored {
        return input[start + word];
    }
    if WORDS == 1u {
        // Such a state has 63 bits, which leaves just enough values to avoid 0.
        let low = input[start];
        let high = input[start + 1u] + 1u;
        return select(select(low, high, low == 0u), select(high, ~0u, low == 0u), word == 0u);
    }
    // 31 bits of the state, and a 1.
    let at = 31u * word / 32u;
    let shift = 31u * word % 32u;
    let above = select(0u, input[start + min(at + 1u, 2u * WORDS - 1u)], at + 1u < 2u * WORDS);
    return (input[start + at] >> shift) | ((above << 1u) << (31u - shift)) | 0x80000000u;
}

// The finaliser of MurmurHash3.
fn scramble(value: u32) -> u32 {
    var bits = (value ^ (value >> 16u)) * 0x85ebca6bu;
    bits = (bits ^ (bits >> 13u)) * 0xc2b2ae35u;
    return bits ^ (bits >> 16u);
}

// The host sees to it that there is a free slot.
fn find_or_put(start: u32, stored: bool) -> Place {
    var hash = vec2(0u, 0x9e3779b9u);
    for (var word = 0u; word < KEY; word++) {
        hash = vec2(scramble(hash.x ^ key(start, word, stored)) + hash.y, hash.x);
    }
    var place = Place(scramble(hash.y + hash.x) % TABLE_SHARDS, hash.x % control.shard_slots, false);
    var word = 0u;
    while word < KEY {
        let wanted = key(start, word, stored);
        let at = place.slot * SLOT + word;
        var seen = table_load(place.shard, at);
        place.added = false;
        if seen == 0u {
            let claim = table_claim(place.shard, at, wanted);
            place.added = claim.y != 0u;
            seen = select(claim.x, wanted, place.added);
        }
        // A weak exchange may fail and leave the word 0. Then it is tried again.
        if seen == wanted {
            word++;
        } else if seen != 0u {
            word = 0u;
            place.slot++;
            if place.slot == control.shard_slots {
                place.slot = 0u;
                place.shard = (place.shard + 1u) % TABLE_SHARDS;
            }
        }
    }
    return place;
}

// Inserts the admitted records, and queues the new states with one global addition for each group.
@compute @workgroup_size(TABLE_GROUP)
fn insert(@builtin(global_invocation_id) id: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    if lane == 0u {
        atomicStore(&added, 0u);
    }
    workgroupBarrier();
    let start = id.x * 2u * RECORD;
    var place = Place();
    var rank = 0u;
    if id.x < control.admitted {
        place = find_or_put(start, false);
        if place.added {
            rank = atomicAdd(&added, 1u);
        }
    }
    workgroupBarrier();
    if lane == 0u {
        first_position = atomicAdd(&control.tail, atomicLoad(&added));
    }
    workgroupBarrier();
    if place.added {
        let position = first_position + rank;
        for (var word = 0u; word < WORDS; word++) {
            let bits = vec2(input[start + 2u * word], input[start + 2u * word + 1u]);
            queue_store(position, word, bits);
        }
        if SLOT > KEY {
            table_store(place.shard, place.slot * SLOT + KEY, position);
        }
    }
    check_loops();
}

// Overwrites the start of each admitted record with the position of its state in the queue.
@compute @workgroup_size(TABLE_GROUP)
fn locate(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < control.admitted {
        let place = find_or_put(id.x * 2u * RECORD, false);
        input[id.x * 2u * RECORD] = table_load(place.shard, place.slot * SLOT + KEY);
        check_loops();
    }
}

// Moves the slots of an old shard into the table.
@compute @workgroup_size(TABLE_GROUP)
fn refill(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let slot = id.y * groups.x * TABLE_GROUP + id.x;
    if slot < arrayLength(&input) / SLOT && input[slot * SLOT] != 0u {
        let place = find_or_put(slot * SLOT, true);
        if SLOT > KEY {
            table_store(place.shard, place.slot * SLOT + KEY, input[slot * SLOT + KEY]);
        }
        check_loops();
    }
}
