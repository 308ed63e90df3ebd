//! `apply` keeps the comments and layout of what it does not change.

use crate::scramble::{comment_numbers, own_files, scramble};
use crate::support::Folder;
use fastrand::Rng;
use reglue::language::Language;
use reglue::model::{Model, Slco};
use reglue::transform::{self, BUILT_IN, Settings, Transformation};
use reglue::{Budget, Source};
use reglue_lts::random::for_each_seed;
use reglue_slco::syntax::{self, Dialect, Name, Type, Variable};

/// Only a text that was edited, and not printed afresh, still starts with this.
const HEADER: &str = "// kept";

const OLD: &str = r#"model Old { classes
  A { variables Integer n = 7 String s = "x" ports P state machines M { initial S state T final U transitions
    Go from S to T { n := n - 2 - 1; send M(n) to P } from T to U { } Back from T to S { (s == "x") || n > 1 } } }
  B { ports P state machines M { variables Integer v initial S transitions Get from S to S { receive M(v) from P } } }
  objects p: A q: B r: B channels c(Integer) sync between p.P and q.P }"#;

fn read_scrambled(rng: &mut Rng, text: &str, dialect: Dialect) -> (String, Slco) {
    let text = scramble(rng, text, Language::Slco(dialect));
    let text = match text.strip_prefix('\u{feff}') {
        Some(rest) => format!("\u{feff}{HEADER}\r\n{rest}"),
        None => format!("{HEADER}\n{text}"),
    };
    let model = Slco::parse_as(&Source::new("m", &text), dialect).unwrap();
    assert_eq!(model.print_like(&model, dialect).unwrap(), text);
    (text, model)
}

/// `None` if the version cannot express the new model.
fn reprinted(new: &Slco, old: &Slco) -> Option<String> {
    let dialect = old.syntax().dialect;
    let text = new.print_like(old, dialect).ok()?;
    let source = Source::new("out", &text);
    let read = Slco::parse_as(&source, dialect).unwrap_or_else(|error| panic!("{error}\n{text}"));
    assert!(read.syntax() == new.syntax() && source.text().starts_with(HEADER), "{text}");
    let has_mark = !old.source().unwrap().byte_order_mark().is_empty();
    assert_eq!(text.starts_with('\u{feff}'), has_mark);
    assert_eq!(
        text.matches("\r\n").count(),
        if has_mark { text.matches('\n').count() } else { 0 },
        "{text}"
    );
    Some(text)
}

fn library() -> Vec<Transformation> {
    let read = |name: &str| {
        let objects =
            [("first", "p"), ("second", "q")].map(|(name, value)| (name.into(), value.into()));
        let settings = if name == "merge_objects" { objects.into() } else { Settings::new() };
        transform::built_in(name).unwrap().transformation(None, &settings).unwrap()
    };
    BUILT_IN.iter().map(|(name, _)| read(name)).collect()
}

#[test]
fn every_built_in_transformation_writes_the_model_that_it_made() {
    let (library, mut own) = (library(), own_files(&["models"]));
    own.retain(|(_, language, _)| *language == Language::Slco(Dialect::Two));
    let (mut changed, mut turn) = (0, 0);
    for_each_seed(own.len() as u64, |rng| {
        let random = reglue_slco::random::model(rng).syntax().to_string();
        turn += 1;
        for (text, dialect, share) in [
            (&*own[turn % own.len()].2, Dialect::Two, 1),
            (&random, Dialect::Two, 4),
            (OLD, Dialect::One, 4),
        ] {
            let (text, old) = read_scrambled(rng, text, dialect);
            let model = Model::from(old.clone());
            for transformation in library.iter().skip(turn % share).step_by(share) {
                let Ok(applied) = transform::apply(
                    transformation,
                    &model,
                    &Default::default(),
                    &Budget::default(),
                ) else {
                    continue;
                };
                let Some(written) = reprinted(applied.model.as_slco().unwrap(), &old) else {
                    continue;
                };
                changed += usize::from(written != text);
                if ["pad", "split_transitions"].contains(&&*transformation.name) {
                    let mut kept = comment_numbers(&written);
                    kept.sort_unstable();
                    assert_eq!(kept, comment_numbers(&text), "{text}\n{written}");
                }
            }
        }
    });
    assert!(changed > 100, "{changed}");
}

fn disturb<T: Clone>(rng: &mut Rng, list: &mut Vec<T>, others: &[T]) {
    match rng.u32(..6) {
        0 => rng.shuffle(list),
        1 => list.retain(|_| rng.bool()),
        2 => others.iter().for_each(|other| list.insert(rng.usize(..=list.len()), other.clone())),
        _ => {}
    }
}

#[test]
fn any_edit_of_the_tree_is_written_as_it_is() {
    let mut written = 0;
    for_each_seed(100, |rng| {
        let bare = reglue_slco::random::model(rng).syntax().to_string().replace("do go", "go");
        let early = format!("actions go {}", bare.replace("actions go", "actions"));
        let text = if rng.bool() { bare } else { early };
        let (old, other) =
            (read_scrambled(rng, &text, Dialect::Two).1, reglue_slco::random::model(rng));
        reprinted(&other, &old).unwrap();

        let mut tree: syntax::Model = old.syntax().clone();
        let variable = |name: &str| Variable {
            name: Name::new(name),
            ty: Type::Byte,
            length: None,
            initial: None,
        };
        rng.shuffle(&mut tree.actions);
        rng.shuffle(&mut tree.objects);
        disturb(rng, &mut tree.channels, &[]);
        for class in &mut tree.classes {
            rng.shuffle(&mut class.variables);
            class.variables.extend(rng.bool().then(|| variable("go")));
            disturb(rng, &mut class.machines, &[]);
            for machine in &mut class.machines {
                let others =
                    [&other.syntax().classes[0].machines[0].transitions[..], &machine.transitions]
                        .concat();
                disturb(rng, &mut machine.variables, &[variable("extra")]);
                disturb(rng, &mut machine.transitions, &others);
                if rng.u32(..4) == 0 {
                    std::mem::swap(&mut machine.states, &mut machine.finals);
                }
                for transition in &mut machine.transitions {
                    let others = &rng.choice(&others).unwrap().statements;
                    disturb(rng, &mut transition.statements, others);
                    transition.priority =
                        *rng.choice(&[transition.priority, transition.priority, 0, -1]).unwrap();
                }
            }
        }
        written +=
            Slco::from_syntax(tree).ok().and_then(|new| reprinted(&new, &old)).iter().count();
    });
    assert!(written > 80, "{written}");
}

#[test]
fn comments_stay_with_what_they_are_about() {
    let model = "model Shop { // open all hours\n\tclasses\n\tTill {\n\t\tvariables\n\t\t\tByte cash // in coins\n\
        \t\t\tByte spare // never read\n\t\tstate machines\n\t\tSell {\n\t\t\tinitial Idle\n\t\t\ttransitions\n\
        \t\t\t// The only sale.\n\t\t\tfrom Idle to Idle {\n\t\t\t\tcash<3; // room\n\t\t\t\tcash:=cash+1 // paid\n\t\t\t}\n\
        \t\t}\n\t}\n\tobjects till: Till()\n}\n";
    let rules = "sequence tidy { pass remove_unused_variables  pass make_variables_local  apply split_transitions }";
    let folder = Folder::with(&[("shop.slco", model), ("tidy.rules", rules)]);
    let shown = folder.run(&["apply", "tidy.rules", "shop.slco", "--diff"]);
    insta::assert_snapshot!(shown.out);

    let both = folder.run(&[
        "apply",
        "tidy.rules",
        "shop.slco",
        "--diff",
        "-o",
        "out.slco",
        "--format",
        "json",
    ]);
    assert_eq!(
        (&both.json()["diff"], &both.json()["matches"]),
        (&shown.out.as_str().into(), &3.into())
    );
    assert_eq!(
        reglue::diff::unified(&Source::new("shop.slco", model), &folder.read("out.slco")),
        shown.out
    );

    std::fs::write(folder.path("m.aut"), "des (0,1,1)\n(0,\"a\",0)\n").unwrap();
    let refused = folder.run(&["apply", "pad", "m.aut", "--diff", "-o", "out.aut"]);
    assert!(refused.status == 2 && !folder.path("out.aut").exists(), "{refused:?}");
}
