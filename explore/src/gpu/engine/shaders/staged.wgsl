// Short records are drafted in registers and gathered in the group's memory. They then go out
// side by side, with one global addition for the group.

var<private> state: array<Word, WORDS>;
var<private> draft: array<Word, RECORD>;
var<private> drafted: bool;

var<workgroup> stage: array<array<Word, RECORD>, STAGE>;
var<workgroup> staged: atomic<u32>;
var<workgroup> first_record: u32;

fn open_group(lane: u32) {
    if lane == 0u {
        atomicStore(&staged, 0u);
    }
    workgroupBarrier();
}

fn load_state() {
    for (var at = 0u; at < WORDS; at++) {
        state[at] = queue_load(position, at);
    }
}

fn word(at: u32) -> Word {
    return state[at];
}

fn begin() {
    drafted = true;
    for (var at = 0u; at < WORDS; at++) {
        draft[at] = state[at];
    }
}

fn put(at: u32, mask: Word, bits: Word) {
    draft[at] = (draft[at] & ~mask) | bits;
}

// As `put`, for a computed word. Indexing the draft would force it out of the registers.
fn put_anywhere(at: u32, mask: Word, bits: Word) {
    for (var each = 0u; each < WORDS; each++) {
        draft[each] = select(draft[each], (draft[each] & ~mask) | bits, each == at);
    }
}

fn finish() {
    if drafted && raised == 0u {
        let place = atomicAdd(&staged, 1u);
        if place < STAGE {
            stage[place] = draft;
        } else {
            let record = claim(1u);
            if raised == 0u {
                records[record] = draft;
            }
        }
    }
    drafted = false;
}

fn close_group(lane: u32) {
    workgroupBarrier();
    let count = min(atomicLoad(&staged), STAGE);
    if lane == 0u {
        first_record = claim(count);
    }
    workgroupBarrier();
    if first_record < control.record_capacity {
        for (var place = lane; place < count; place += EXPAND_GROUP) {
            records[first_record + place] = stage[place];
        }
    }
}
