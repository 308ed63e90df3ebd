// Long records are written in place, so that a state of any width takes no registers.

var<private> record: u32;

fn open_group(lane: u32) {}

fn load_state() {}

fn word(at: u32) -> Word {
    return queue_load(position, at);
}

fn begin() {
    if raised == 0u {
        record = claim(1u);
    }
    if raised == 0u {
        for (var at = 0u; at < WORDS; at++) {
            records[record][at] = word(at);
        }
    }
}

fn put(at: u32, mask: Word, bits: Word) {
    if raised == 0u {
        records[record][at] = (records[record][at] & ~mask) | bits;
    }
}

fn put_anywhere(at: u32, mask: Word, bits: Word) {
    put(at, mask, bits);
}

fn finish() {}

fn close_group(lane: u32) {}
