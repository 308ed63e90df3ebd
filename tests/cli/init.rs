//! `reglue init`.

use crate::support::Folder;

#[test]
fn a_new_project_passes_its_own_advice_and_workflow() {
    let folder = Folder::with(&[]);
    let advice = folder.run(&["init"]).out;
    let workflow = folder.read(".github/workflows/reglue.yml");
    let lines = advice
        .lines()
        .chain(workflow.lines())
        .map(|line| line.trim().trim_start_matches("- run: "));
    let commands: Vec<&str> = lines.filter_map(|line| line.strip_prefix("reglue ")).collect();
    assert_eq!(commands.len(), 7);
    for command in commands {
        let done = folder.run(&command.split(' ').collect::<Vec<_>>());
        assert_eq!((done.status, &*done.err), (0, ""), "{command}: {}", done.out);
    }
}

#[test]
fn nothing_is_written_if_one_file_is_there() {
    let folder = Folder::with(&[("transformation.rules", "mine")]);
    let done = folder.run(&["init"]);
    assert!(
        done.status == 2 && done.err.contains("transformation.rules already exists"),
        "{done:?}"
    );
    assert_eq!(folder.read("transformation.rules"), "mine");
    assert_eq!(folder.path("").read_dir().unwrap().count(), 1);

    let done = folder.run(&["init", "a new/project", "--format", "json"]);
    assert_eq!(done.json()["files"][0], "a new/project/model.slco");
    assert_eq!(folder.run(&["init", "transformation.rules/below"]).status, 2);
}
