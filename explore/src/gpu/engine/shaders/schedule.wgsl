// Two kernels of one thread, which size the dispatch after them. So no level waits for the host.

@group(0) @binding(1) var<storage, read_write> groups: array<u32, 3>;

fn launch(threads: u32, group: u32) {
    groups = array((threads + group - 1u) / group, 1u, 1u);
}

// Picks the states to expand next, all of one level.
@compute @workgroup_size(1)
fn plan() {
    launch(0u, 1u);
    if control.status != RUNNING {
        return;
    }
    if control.head == control.level_end {
        control.level_start = control.head;
        control.level_end = atomicLoad(&control.tail);
    }
    if control.head == control.level_end {
        control.status = DONE;
    } else if control.fuel == 0u {
        control.status = RESTING;
    } else {
        control.batch = min(control.level_end - control.head, control.batch_limit);
        atomicStore(&control.records, 0u);
        atomicStore(&control.deadlocks, 0u);
        launch(control.batch, EXPAND_GROUP);
    }
}

// Lets the successors be inserted if there is room for all of them. Otherwise the batch comes again.
@compute @workgroup_size(1)
fn admit() {
    launch(0u, 1u);
    if control.status != RUNNING {
        return;
    }
    let flags = atomicAnd(&control.flags, ~OVERFLOW);
    let records = atomicLoad(&control.records);
    let tail = atomicLoad(&control.tail);
    let queued = tail - select(control.level_start, 0u, control.keep != 0u);
    let room = min(control.table_end - tail, control.queue_mask + 1u - queued);
    if (flags & ~OVERFLOW) != 0u {
        control.status = STOPPED;
    } else if flags != 0u {
        control.status = select(RUNNING, NEEDS_RECORDS, control.batch == 1u);
        control.batch_limit = (control.batch + 1u) / 2u;
    } else if control.inserting != 0u && records > room {
        control.status = NEEDS_ROOM;
    } else {
        control.head += control.batch;
        control.log[control.logged] =
            Round(control.level_end, records, atomicLoad(&control.deadlocks));
        control.logged++;
        control.fuel -= min(control.fuel, records + control.batch);
        if control.batch == control.batch_limit && records < control.record_capacity / 3u {
            control.batch_limit = min(2u * control.batch, control.largest_batch);
        }
        control.admitted = records;
        launch(records, TABLE_GROUP);
    }
}
