//! What the program says to a newcomer's mistakes.

use crate::support::run;

#[test]
fn a_common_mistake_is_answered_with_what_to_write() {
    for (command, advice) in [
        ("check pad models/lock.slco", "'--model models/lock.slco'"),
        ("verify models/lock.slco models/lock.mcf", "'--property models/lock.mcf'"),
        ("check models/lock.slco", "expected rules here, but models/lock.slco holds a model"),
        ("apply models/loop.aut pad --step", "expected rules here"),
        ("check pad --property models/lock.slco", "expected properties here"),
        ("check pad --property deadlock_free", "`--formula` the property itself"),
        ("check pad --formula models/lock.mcf", "`--property models/lock.mcf`"),
        ("check pad --formula deadlock-free", "`_` between its words"),
        ("check pad --formula true->false", "implication is `=>`"),
        ("check pad --formula p.x<3", "in braces"),
        ("check pad --formula []<>a", "`AG f`"),
    ] {
        let done = run(&command.split(' ').collect::<Vec<_>>());
        assert!(done.status == 2 && done.err.contains(advice), "{command}: {done:?}");
    }
    let without_the_option = run(&["explore", "models/lock.slco", "models/loop.aut"]);
    assert!(!without_the_option.err.contains("--model"), "{without_the_option:?}");
}
