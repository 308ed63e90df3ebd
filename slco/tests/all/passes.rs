//! Whole-model passes and their validator.

use crate::{behaviour, model, place};
use reglue_lts::Relation;
use reglue_lts::random::for_each_seed;
use reglue_slco::syntax::Expr;
use reglue_slco::{Likeness, Model, Pass, random, same_steps};

const WASTEFUL: &str = r#"model M { classes
  A { variables Integer log copy n String word := "hi" ports Out Spare state machines
      S { initial X transitions X -> X { [n < 2; n := n + 1; log := copy]; copy := log + n; send M(word) to Out } } }
  B { variables String heard ports In Spare state machines
      R { initial X transitions X -> X { receive M(heard | heard <> "") from In } } }
  Unused { }
  objects a : A(log := 3), b : B(), other : B()
  channels c(String) sync from a.Out to b.In  idle() async lossy from a.Spare to b.Spare }"#;

#[test]
fn each_pass_does_its_job_and_is_validated() {
    let before = model(WASTEFUL);
    for (pass, gone, new) in [
        (Pass::RemoveUnusedVariables, "log", "[n < 2; n := n + 1]; true;"),
        (Pass::RemoveUnusedChannels, "Spare", "ports Out\n"),
        (Pass::RemoveUnusedClasses, "Unused", "B {"),
        (Pass::MakeVariablesLocal, "\n        Integer n", "\n            Integer n"),
        (Pass::CloneClasses, "other : B(", "other : B_other("),
        (Pass::StringsToIntegers, "String", "Integer word := 1"),
    ] {
        let after = Model::from_syntax(pass.apply(&before)).unwrap();
        let text = after.syntax().to_string();
        assert!(!text.contains(gone) && text.contains(new), "{pass:?}: {text}");
        let expected = if pass == Pass::StringsToIntegers {
            Likeness::StringsNumbered
        } else {
            Likeness::Same
        };
        assert_eq!(same_steps(&before, &after, &[]), expected, "{pass:?}");
    }
}

#[test]
fn what_a_property_names_is_compared() {
    let before = model(WASTEFUL);
    let kept = Model::from_syntax(Pass::RemoveUnusedChannels.apply(&before)).unwrap();
    let other = model(&WASTEFUL.replace("log + n", "log - n"));
    let likeness = |after: &Model| {
        let [a, b] = [&before, after].map(|each| each.predicate(&place("a.log > 3")).unwrap().expr);
        same_steps(&before, after, &[(a, b)])
    };
    assert_eq!((likeness(&kept), likeness(&other)), (Likeness::Same, Likeness::Unknown));
    assert_eq!(same_steps(&before, &other, &[]), Likeness::Same);
}

#[test]
fn validated_models_are_bisimilar() {
    let (mut validated, mut caught) = (0, 0);
    for_each_seed(400, |rng| {
        let before = random::model(rng);
        let mut tree = Pass::ALL[rng.usize(..6)].apply(&before);
        let faulty = rng.bool();
        for statement in tree.classes[0].machines[0].statements_mut().filter(|_| faulty) {
            statement.walk_mut(&mut |part| {
                if matches!(part, Expr::Variable(_)) && rng.u32(..3) == 0 {
                    *part = Expr::Integer(1);
                }
            });
        }
        let after = Model::from_syntax(tree).unwrap();
        let [Some(a), Some(b)] = [&before, &after].map(|each| behaviour(each.program(), 1500))
        else {
            return;
        };
        let alike = reglue_bisim::related(&a, &b, Relation::Strong, &Default::default()).unwrap();
        let same = same_steps(&before, &after, &[]) == Likeness::Same;
        assert!(alike || faulty && !same, "{}", before.syntax());
        validated += usize::from(same);
        caught += usize::from(!alike);
    });
    assert!(validated > 100 && caught > 10, "{validated} validated, {caught} caught");
}
