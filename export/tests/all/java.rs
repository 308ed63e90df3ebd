//! Generated Java compiles, and does only what its model can do.

use crate::{awkward, installed, model, models, run, succeed};
use reglue_explore::{Interpreter, Move};
use reglue_export::java::{check, generate};
use reglue_slco::Model;

/// A step as the program logs it.
fn logged(model: &Model, taken: &Move, after: &[i32]) -> String {
    let place = |site: reglue_slco::Site| {
        let instance = &model.layout().instances[site.instance];
        let earlier = site.machine.transitions[..site.transition_index].iter();
        let earlier: usize = earlier.map(|transition| transition.statements.len().max(1)).sum();
        let state = &instance.states[after[instance.control.index()] as usize];
        format!("{}@{state} [{}] ", instance.name, earlier + site.statement_index + 1)
    };
    let lost = if model.loses_message(taken.step) { " lost" } else { "" };
    format!("{}: {}{lost}", model.sites(taken.step).map(place).collect::<String>(), taken.label)
}

/// Follows a log through the model, and checks how it ends.
fn replay(model: &Model, log: &str, about: &str) {
    let (program, mut interpreter) = (model.program(), Interpreter::new(model.program()));
    let mut state = program.initial();
    for line in log.lines().chain(["FAILED"]) {
        // The other threads may take steps before one raises the error.
        let Ok(moves) = interpreter.successors(&state) else { return };
        let stuck = if interpreter.evaluate(&program.ended, &state) == Ok(1) {
            "ENDED"
        } else {
            "DEADLOCK"
        };
        if line == "STOPPED" || moves.is_empty() && line == stuck {
            return;
        }
        let follow = |taken: &Move| {
            let mut after = state.clone();
            taken.apply(&mut after);
            (logged(model, taken, &after) == line).then_some(after)
        };
        state = moves
            .iter()
            .find_map(follow)
            .unwrap_or_else(|| panic!("the model cannot do `{line}`: {about}\n{log}"));
    }
}

#[test]
fn programs_compile_and_their_traces_replay_on_the_model() {
    if !installed(&["javac", "java"], true) {
        return;
    }
    let (folder, mut programs) = (tempfile::tempdir().unwrap(), Vec::new());
    for (number, (about, model)) in models(10, usize::MAX).into_iter().enumerate() {
        let mut tree = model.syntax().clone();
        if number > 0 {
            tree.name.text = format!("M{number}");
        }
        let model = Model::from_syntax(tree).unwrap();
        let files = generate(&model).unwrap();
        files
            .iter()
            .for_each(|file| std::fs::write(folder.path().join(&file.name), &file.text).unwrap());
        programs.push((files[0].name.clone(), about, model));
    }
    let names: Vec<&str> = programs.iter().map(|(name, ..)| &**name).collect();
    let compile = "javac -J-XX:TieredStopAtLevel=1 --release 17 -Xlint:all,-divzero -Werror";
    succeed(folder.path(), &format!("{compile} {}", names.join(" ")), "the programs");
    for (file, about, model) in &programs {
        let class = file.trim_end_matches(".java");
        let output = run(
            folder.path(),
            &format!(
                "java -Xshare:auto -Xint -Dfile.encoding=UTF-8 -cp . {class} --log --steps 300"
            ),
        );
        replay(model, &String::from_utf8(output.stdout).unwrap(), about);
    }
    eprintln!("{} programs compiled and replayed", programs.len());
}

#[test]
fn actions_can_be_overridden_and_a_waiting_machine_sleeps() {
    const USER: &str = r#"public class User extends M {
        @Override protected void ring() {
            for (Thread thread : Thread.getAllStackTraces().keySet()) {
                if (thread.getName().equals("c.Waiter")) System.out.println(thread.getState());
            }
        }
        public static void main(String[] arguments) throws InterruptedException {
            long start = System.nanoTime();
            System.out.println(new User().runModel() + " " + (System.nanoTime() - start >= 500_000_000));
        }
    }"#;
    let model = model(
        "model M { actions ring classes C { variables Boolean rung := false Byte constant alone state machines
           Timer { initial A final B transitions A -> B { after 500 ms; ring; [alone := constant; rung := true] } }
           Waiter { initial A final B transitions A -> B { rung and constant = 0 } } } objects c : C() }",
    );
    let files = generate(&model).unwrap();
    assert_eq!(
        files[0].text.matches("new Lock()").count(),
        1,
        "only `rung` is written by one and used by another"
    );
    if installed(&["javac", "java"], true) {
        let folder = tempfile::tempdir().unwrap();
        files
            .iter()
            .for_each(|file| std::fs::write(folder.path().join(&file.name), &file.text).unwrap());
        std::fs::write(folder.path().join("User.java"), USER).unwrap();
        succeed(folder.path(), "javac -J-XX:TieredStopAtLevel=1 User.java", "a subclass");
        let output = succeed(folder.path(), "java -cp . User", "a subclass");
        assert_eq!(output.lines().collect::<Vec<_>>(), ["TIMED_WAITING", "ENDED true"]);
    }
}

#[test]
fn a_planted_fault_in_the_control_flow_is_caught() {
    let model = awkward();
    let text = &generate(&model).unwrap()[0].text;
    check(&model, &text.replace("\"do->od#1\"", "\"renamed\"")).unwrap();
    for (right, wrong) in [
        ("step(\"S\", \"TRUE\")", "step(\"S\", \"if\")"),
        ("step(\"S\", \"TRUE\")", "// step(\"S\", \"TRUE\")"),
        ("step(\"do\", ", "step(\"od\", "),
        (".priority(2)", ""),
        (".after(1);", ".after(1);\nstep(\"S\", \"S\");"),
        ("\"do\", \"od\");", "\"od\", \"od\");"),
        ("\"do\", \"od\");", "\"do\");"),
        (".locking(inLock)", ""),
    ] {
        assert!(text.contains(right), "{right} in {text}");
        let error = check(&model, &text.replacen(right, wrong, 1)).unwrap_err().to_string();
        assert!(error.contains("does not follow its state machine"), "{error}");
    }
}
