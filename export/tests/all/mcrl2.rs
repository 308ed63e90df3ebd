//! mCRL2 generates an LTS that is strongly bisimilar to the explorer's.

use crate::{awkward, installed, models, succeed};
use reglue_base::Budget;
use reglue_export::mcrl2;
use reglue_lts::{Relation, Silent, Term, aut};

#[test]
fn mcrl2_generates_the_same_behaviour() {
    if !installed(&["mcrl22lps", "lps2lts"], false) {
        return;
    }
    let (models, budget) = (models(6, 2000), Budget::default());
    for (name, model) in &models {
        let (folder, export) = (tempfile::tempdir().unwrap(), mcrl2(model).unwrap());
        std::fs::write(folder.path().join("m.mcrl2"), &export.text).unwrap();
        succeed(folder.path(), "mcrl22lps m.mcrl2 m.lps", name);
        succeed(folder.path(), "lps2lts --max=5000 m.lps m.aut", name);
        let (theirs, _) =
            aut::read(&folder.path().join("m.aut"), &Silent::only(["tau"]), &budget).unwrap();
        let Ok(ours) =
            reglue_explore::build(model.program(), &[], &Default::default(), &budget).unwrap()
        else {
            assert!(theirs.labels().find("error").is_some(), "{name}");
            continue;
        };
        // The warning says "`old` is `new`" of each name that changed.
        let quoted: Vec<&str> = export
            .warnings
            .iter()
            .flat_map(|note| note.message.split('`').skip(1).step_by(2))
            .collect();
        let old_name = |term: &Term| {
            let Term::Node(name, arguments) = term else { unreachable!() };
            (
                quoted
                    .chunks(2)
                    .find(|pair| pair[1] == name)
                    .map_or(&**name, |pair| pair[0])
                    .to_owned(),
                arguments.clone(),
            )
        };
        let theirs = theirs.relabel(|label| {
            let (name, arguments) = old_name(&Term::parse(label));
            Term::Node(name, arguments.iter().map(|each| Term::leaf(old_name(each).0)).collect())
                .to_string()
        });
        assert_eq!(theirs.state_count(), ours.lts.state_count(), "{name}");
        assert!(
            reglue_bisim::related(&ours.lts, &theirs, Relation::Strong, &budget).unwrap(),
            "{name}"
        );
    }
    eprintln!("mCRL2 agrees on {} models", models.len());
}

#[test]
fn each_label_that_changes_is_named() {
    let note = &mcrl2(&awkward()).unwrap().warnings[0].message;
    for change in
        ["`comm` is `comm_`", "`delta` is `delta_`", "`init` is `init_`", "`\"x\"` is `text_x`"]
    {
        assert!(note.contains(change), "{note}");
    }
}
