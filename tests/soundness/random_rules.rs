//! The texts of rule systems, before they are mutated. Each changes little or nothing, so that many checks pass.

use crate::print::joined;
use crate::{one_in, pick};
use fastrand::Rng;

/// A rule over a random pattern, which it leaves as it is. Each of `required` occurs in it.
fn rule(rng: &mut Rng, head: &str, required: &[&str], actions: &[&str]) -> String {
    let marks: &[&str] = pick(
        rng,
        &[
            &["glue", "glue"][..],
            &["glue", "glue"],
            &["in", "exit"],
            &["in", "exit"],
            &["in", "glue"],
            &["glue", "exit"],
            &["glue"],
            &["in", "exit", "exit"],
            &["in", "glue", "in"],
        ],
    );
    let states = marks.len() + rng.usize(..=2) / 2 + usize::from(one_in(rng, 4));
    // A path from the first state through the inner ones to the second, and then a few more transitions.
    let path: Vec<usize> =
        [0].into_iter().chain(marks.len()..states).chain([1 % marks.len()]).collect();
    let mut ends: Vec<(usize, usize)> = path.windows(2).map(|pair| (pair[0], pair[1])).collect();
    while ends.len() < required.len() || one_in(rng, 3) {
        ends.push((rng.usize(..states), rng.usize(..states)));
    }
    let mut labels = required.to_vec();
    labels.resize_with(ends.len(), || pick(rng, actions));
    rng.shuffle(&mut labels);
    let [left, right] = ["l", "r"].map(|inner| {
        let name =
            |state: usize| format!("{}{state}", if state < marks.len() { "s" } else { inner });
        let arrows = ends.iter().zip(&labels);
        joined(
            arrows.map(|(&(a, b), label)| format!("{} -> {} {{ {label} }}", name(a), name(b))),
            " ",
        )
    });
    let marks = marks.iter().enumerate().map(|(state, mark)| format!("{mark} s{state}"));
    let opaque = if labels.iter().any(|label| label.starts_with('o')) { "opaque o" } else { "" };
    format!(
        "rule {head} {{ {} {opaque} left {{ {left} }} right {{ {right} }} }}\n",
        joined(marks, " ")
    )
}

const ACTIONS: [&str; 12] =
    ["", "", "a", "a", "b", "h", "h", "o", "o($x)", "$any", "d($x)", "d($y)"];

/// Rules that no law links, some of which rename an action.
pub(crate) fn unlinked(rng: &mut Rng) -> String {
    let rules = joined(
        (0..pick(rng, &[1, 1, 2])).map(|n| rule(rng, &format!("lone{n}"), &[], &ACTIONS)),
        "",
    );
    match rng.u8(..8) {
        0 => {
            on_the_right(&rules, "{ a }", pick(rng, &["{ z }", "{ b }", "{ z; h }"]))
                + pick(rng, &["label z stands for a", "label b stands for a"])
        }
        1 => {
            on_the_right(&rules, "{ d(", "{ z(0, ")
                + pick(
                    rng,
                    &[
                        "label z(0, $v) stands for d($v)",
                        "label z(0, 1) stands for d(1)",
                        "label z($v, $w) stands for d($v)",
                    ],
                )
        }
        2 => on_the_right(&rules, "{ h }", pick(rng, &["{ }", "{ b }", "{ c }"])),
        3 => on_the_right(&rules, "d($x)", pick(rng, &["d($y)", "d(1)"])),
        _ => rules,
    }
}

/// Rules that are likely to overlap.
pub(crate) fn on_few_labels(rng: &mut Rng) -> String {
    let actions = ["", "a", "a", "a", "$any", "d($x)", "d($y)"];
    let idle = if one_in(rng, 8) { "rule idle { glue s left {} right {} }" } else { "" };
    joined((0..rng.u8(1..=2)).map(|n| rule(rng, &format!("r{n}"), &[], &actions)), "") + idle
}

fn on_the_right(rules: &str, old: &str, new: &str) -> String {
    let each = rules.lines().map(|line| match line.split_once(" right ") {
        Some((before, right)) => format!("{before} right {}\n", right.replace(old, new)),
        None => line.to_owned(),
    });
    each.collect()
}

/// Two or three rules whose patterns synchronise, with or without values, and a refinement of how they do.
pub(crate) fn linked(rng: &mut Rng) -> String {
    let has_values = rng.bool();
    let (sent, passed) = if has_values { ("($x)", "($v)") } else { ("", "") };
    let (own, other) =
        (format!("s{sent}"), if has_values { pick(rng, &["s($y)", "s(1)"]) } else { "s" });
    let actions = ["", "a", "h", "o", "$any", "t", "t", &own, other];
    let count = if one_in(rng, 6) { 3 } else { 2 };
    let rules: Vec<String> =
        (0..count).map(|n| rule(rng, &format!("r{n}"), &[&own], &actions)).collect();
    let third = if count == 3 { format!(" * r2.s{passed}") } else { String::new() };
    let result = pick(rng, &[&format!("m{passed}"), "m", "a", "h", "tau"]).to_owned();
    let received = if has_values && one_in(rng, 5) { "($w)" } else { passed };
    let main = format!("r0.s{passed} * r1.s{received}{third} -> {result}");
    let side =
        pick(rng, &["", "r0.t * r1.t -> tau", "r0.t * r1.t -> b", "r0.t -> h  r1.t * r0.t -> a"]);
    let then = |rule: usize, action: &str| {
        let marked =
            on_the_right(&rules[rule], &format!("{{ {own} }}"), &format!("{{ {own}; {action} }}"));
        on_the_right(&marked, &format!("{{ {other} }}"), &format!("{{ {other}; {action} }}"))
    };
    let rest = joined(&rules[2..], "");
    let (rules, right) = match rng.u8(..7) {
        0 => (then(0, "u") + &then(1, "u") + &rest, format!("{main}  r0.u * r1.u -> tau")),
        1..=3 => {
            let wire = format!(
                "process wire {{ initial e  e -> f {{ put{passed} }}  f -> e {{ get{passed}; {} }} }}\n",
                pick(rng, &["done", "done", "h; done"])
            );
            let laws = format!(
                "r0.s{passed} * wire.put{passed} -> tau  wire.get{passed} * r1.s{received}{third} -> {result}  r0.u * wire.done -> tau"
            );
            (then(0, "u") + &rules[1] + &rest + &wire, laws)
        }
        4 => {
            let onward = pick(rng, &["e", "f", "f", "g"]);
            let watch = format!(
                "process watch {{ initial e  e -> f {{ s{passed} }}  f -> {onward} {{ s{} }}  f -> e {{ {} }} }}\n",
                if has_values { pick(rng, &["($v)", "($w)"]) } else { "" },
                pick(rng, &["", "h"])
            );
            (rules.concat() + &watch, format!("watch.s{passed} * {main}"))
        }
        _ => (rules.concat(), main.clone()),
    };
    let lone = if one_in(rng, 5) { rule(rng, "lone", &[], &ACTIONS) } else { String::new() };
    format!("{lone}{rules}laws left {{ {main} {side} }} laws right {{ {right} {side} }}")
}

/// Rules whose right patterns ask an added process for leave: where loops at glue states and joint opaque steps matter.
pub(crate) fn guarded(rng: &mut Rng) -> String {
    let count = rng.usize(1..=2);
    let mut text = String::new();
    for n in 0..count {
        let mut written = rule(rng, &format!("r{n}"), &["o"], &["", "a", "o"]);
        written = match rng.u8(..3) {
            0 => on_the_right(&written, "{ s0 ->", "{ s0 -> s0 { take }  s1 -> s1 { give }  s0 ->"),
            1 => on_the_right(&written, "{ o }", "{ o; take; give }"),
            _ => on_the_right(
                &written,
                "{ s0 ->",
                "{ s0 -> held { take }  held -> s0 { give }  held ->",
            ),
        };
        if written.contains("held") {
            written = on_the_right(&written, "{ o }", "{ o; give }");
        }
        text += &written;
        text += &format!(
            "laws right {{ r{n}.take * lock.take -> tau  r{n}.give * lock.give -> tau }}\n"
        );
    }
    text + "process lock { initial free  free -> taken { take }  taken -> free { give } }"
}

/// On the left the two take turns at their exits while `a` is on offer; on the right both are there at once.
pub(crate) const TURNS_AT_THE_EXITS: &str = "
     rule r0 { in i exit x left { i -> x { go } x -> y { down } y -> x { up } y -> x {} x -> z { fin } }
                           right { i -> x { go } x -> w { fin } x -> x { up } } }
     rule r1 { in i exit x left { i -> y { go } y -> x { down } x -> y { up } y -> x {} y -> z { fin } }
                           right { i -> x { go } x -> w { fin } x -> x { up } } }
     process offer { initial e  e -> f { go }  f -> f { go }  f -> f { up }  f -> e { fin }  f -> e {} }
     laws left { r0.go * r1.go -> h  r0.down * r1.down -> h  r0.up * r1.up -> h  r0.fin * r1.fin -> a }
     laws right { r0.go * r1.go * offer.go -> h  r0.up * r1.up * offer.up -> h
                  r0.fin * r1.fin * offer.fin -> a }";

/// Each opaque step now needs a lock, so the two can no longer fire together.
pub(crate) const LOCKED_OPAQUE_STEPS: &str = "
     rule r0 { in s exit t opaque o left { s -> t { o } s -> s {} }
               right { s -> g { take } g -> s { give } g -> t { o; give } } }
     rule r1 { in s exit t opaque o left { s -> t { o } s -> s {} }
               right { s -> g { take } g -> s { give } g -> t { o; give } } }
     process lock { initial e  e -> e { take; give } }
     laws right { r0.take * lock.take -> tau  r0.give * lock.give -> tau
                  r1.take * lock.take -> tau  r1.give * lock.give -> tau }";

/// Systems that fail the check for one reason each, which chance seldom finds. Their mutants lie on both sides of that line.
const NEAR_MISSES: [&str; 4] = [
    TURNS_AT_THE_EXITS,
    LOCKED_OPAQUE_STEPS,
    // The receiver no longer compares the value.
    "rule r0 { glue s, t left { s -> t { s($x) } } right { s -> t { s($x) } } }
     rule r1 { glue s, t left { s -> t { s($y) } } right { s -> t { s($y) } } }
     laws left { r0.s($v) * r1.s($v) -> a } laws right { r0.s($v) * r1.s($w) -> a }",
    // The sender goes ahead while the receiver is elsewhere.
    "rule r0 { in s exit t left { s -> t { s } } right { s -> t { put; u } } }
     rule r1 { in s exit t left { s -> t { s } } right { s -> t { u } } }
     laws left { r0.s * r1.s -> a } laws right { r0.put -> a  r0.u * r1.u -> tau }",
];

pub(crate) fn near_miss(rng: &mut Rng) -> String {
    pick(rng, &NEAR_MISSES).into()
}

/// Pairs of patterns on statements: conditions, left, right. All lie between `s` and `t`.
const REWRITES: [(&str, &str, &str); 22] = [
    ("local($y, $b)", "{ $x := $a; $y := $b }", "{ [$x := $a; $y := $b] }"),
    ("local($y, $b)", "{ [$g; $x := $a]; $y := $b }", "{ [$g; $x := $a; $y := $b] }"),
    ("local($y, $b)", "{ [$g]; $y := $b }", "{ [$g; $y := $b] }"),
    ("local($x, $a)", "{ $x := $a; $y := $b }", "{ [$x := $a; $y := $b] }"),
    ("local($x, $a, $g)", "{ $x := $a; [$g] }", "{ [$g]; $x := $a }"),
    ("local($x, $y, $a, $b)", "{ $x := $a; $y := $b }", "{ $y := $b; $x := $a }"),
    ("local($x, $a, $b)", "{ $x := $a; $x := $b }", "{ $x := $b }"),
    ("local($x, $y)", "{ $x := $y; $y := $x }", "{ $x := $y }"),
    ("local(k)", "{ $x := $a; k := 1; k := 2 }", "{ $x := $a; k := 2 }"),
    ("local($s, $t), cannot_block($s, $t), independent($s, $t)", "{ $s; $t }", "{ $t; $s }"),
    (
        "local($s, $t), cannot_block($s, $t), independent($s, $t)",
        "{ $u; $s; $t }",
        "{ $u; $t; $s }",
    ),
    ("cannot_fail($b)", "{ $a or $b }", "{ [$a] } s -> t { [$b] }"),
    ("cannot_fail($b)", "{ [$a or $b; $x := $e] }", "{ [$a; $x := $e] } s -> t { [$b; $x := $e] }"),
    ("cannot_fail($a, $b)", "{ $a and $b }", "{ $b and $a }"),
    ("always($g)", "{ [$g; $x := $e] }", "{ $x := $e }"),
    ("always($s)", "{ $s }", "{ }"),
    ("never($s)", "{ $s } s -> t { $u }", "{ $u }"),
    ("same($s, $u)", "{ $s } s -> t { $u }", "{ $s }"),
    ("simplified($s, $u)", "{ $s }", "{ $u }"),
    ("type($x, Byte)", "{ $x := $e }", "{ $x := $e + 256 - 256 }"),
    ("cannot_fail($x)", "{ $x := $e }", "{ [$x := $e; $x := $x] }"),
    ("not local($g)", "{ [$g] }", "{ [$g and $g] } s -> t { [not $g and $g] }"),
];

const STATEMENTS: [&str; 14] = [
    "",
    "a",
    "b",
    "h",
    "$s",
    "$s",
    "$u",
    "do $act",
    "[$g]",
    "$x := $e",
    "[$g; $x := $e]",
    "send $M($e) to $port",
    "k := (k + 1) % 3",
    "n = 0",
];

/// Rules on the statements of one SLCO machine.
pub(crate) fn on_statements(rng: &mut Rng) -> String {
    let one = |n: usize| {
        if rng.bool() {
            return rule(rng, &format!("r{n}"), &[], &STATEMENTS);
        }
        let (conditions, mut left, mut right) = pick(rng, &REWRITES);
        if one_in(rng, 3) && !conditions.starts_with(['s', 'n']) {
            (left, right) = (right, left);
        }
        format!(
            "rule r{n} {{ glue s, t where {conditions} left {{ s -> t {left} }} right {{ s -> t {right} }} }}\n"
        )
    };
    let rules = joined((0..2).map(one), "");
    let rules = if one_in(rng, 4) { &rules } else { rules.lines().next().unwrap() };
    match rng.u8(..12) {
        0 => on_the_right(rules, "{ a }", "{ z }") + "label z stands for a",
        1 => on_the_right(rules, "{ a }", "{ b }") + "label b stands for a",
        _ => rules.to_owned(),
    }
}

/// A refinement of a channel whose sends and receives lie in random patterns.
pub(crate) fn on_uses_in_patterns(rng: &mut Rng) -> String {
    with_additions(rng, |rng, head, statement| {
        rule(rng, head, &[statement], &["", "a", "h", "$s", "$y := $b"])
    })
}

/// A refinement of a channel that matches each send and receive alone.
pub(crate) fn on_single_uses(rng: &mut Rng) -> String {
    with_additions(rng, |rng, head, statement| {
        let marks = pick(rng, &["in s exit t", "in s glue t", "glue s, t"]);
        format!(
            "rule {head} {{ {marks} left {{ s -> t {{ {statement} }} }} right {{ s -> t {{ {statement} }} }} }}\n"
        )
    })
}

/// Refinements of a channel, and variables and machines added to an object, in shapes that the library lacks.
fn with_additions(rng: &mut Rng, rule: fn(&mut Rng, &str, &str) -> String) -> String {
    let (ty, sent, stored) = pick(rng, &[("$T", "$e", "$x"), ("$T...", "$e...", "$x...")]);
    let kinds = ["sync", "async lossless", "async lossy", "async[2] lossless"];
    let (old, signal) = (pick(rng, &kinds), pick(rng, &["M", "$M"]));
    let new = if one_in(rng, 3) { pick(rng, &kinds) } else { old };
    let send = format!("send {signal}({sent}) to $Out");
    let receive = format!("receive {signal}({stored}{}) from $In", pick(rng, &["", " | $g"]));

    let far = pick(rng, &["$q", "$q", "$q", "$p"]);
    let mut sender = rule(rng, "sender in $p.$A", &send);
    let mut receiver = rule(rng, &format!("receiver in {far}.$B"), &receive);
    let mut parts = vec![format!("replace channel $c({ty}) {old} from $p.$Out to {far}.$In")];
    let direct = format!("add channel $c({ty}) {new} from $p.$Out to {far}.$In");
    let buffered = "label receive($c, $m...) stands for comm($c, $m...)  label $c stands for tau";
    match rng.u8(..7) {
6 => {
    // Right only if the value never changes.
    let once = format!("[not kept; data := {sent}; kept := true]; send {signal}(data) to $Out }} s -> t {{ [kept]; send {signal}(data) to $Out");
    sender = format!("rule sender in $p.$A {{ in s exit t left {{ s -> t {{ {send} }} }} right {{ s -> t {{ {once} }} }} }}\n");
    parts.extend([direct, format!("add to $p {{ variables {ty} data Boolean kept := false }}")]);
}
0 => { let early = pick(rng, &["[data := $e$L]; send $S(data) to $Out", "send $S($e$L) to $Out; [data := $e$L]"]);
            let early = early.replace("$e$L", sent).replace("$S", signal);
            sender = on_the_right(&sender, &send, &early);
            parts.extend([direct, format!("add to $p {{ variables {ty} data }}")]);
        }
        1 => {
            let late = format!("receive {signal}(data) from $In; [{stored} := data]");
            receiver = on_the_right(&receiver, &receive, &late);
            parts.extend([direct, format!("add to {far} {{ variables {ty} data }}")]);
        }
        2 | 3 => {
            sender = on_the_right(&sender, &send, &format!("{send}; receive Ack() from AckIn"));
            receiver = on_the_right(&receiver, &receive, &format!("{receive}; send Ack() to AckOut"));
            let buffer = if old == "sync" { "async lossless" } else { new };
            parts.push(direct.replace(new, buffer));
            parts.push(format!("add channel ack() {} from {far}.AckOut to $p.AckIn label ack stands for tau", pick(rng, &kinds[..2])));
            parts.extend((old == "sync").then(|| buffered.to_owned()));
        }
        4 => parts.extend([
            format!("add channel $c({ty}) sync from $p.$Out to relay.In"),
            format!("add channel onward({ty}) sync from relay.Out to {far}.$In"),
            format!(
                "add object relay {{ state machines Relay {{ variables {ty} data initial Empty states Full transitions
                   Empty -> Full {{ receive {signal}(data) from In }}  Full -> Empty {{ send {signal}(data) to Out }} }} }}"
            ),
            "label comm($c, $m...) stands for send($c, $m...)".into(),
            "label comm(onward, $m...) stands for receive($c, $m...)".into(),
        ]),
        _ => {
            sender = on_the_right(&sender, &send, &format!("{send}; bit := not bit"));
            parts.extend([direct, "add to $p { variables Boolean bit }".into()]);
        }
    }
    format!("{}\n{sender}{receiver}", parts.join("\n"))
}
