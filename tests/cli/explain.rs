//! The pages of `reglue explain`.

use crate::browser::Browser;
use crate::support::{Folder, Run, run};
use reglue::check::Goal;
use reglue::relate::Hiding;
use reglue::transform::{self, Stage};
use serde_json::Value;
use std::time::Duration;

const ODD: &str = "<b>&amp; 'q' %_\\{";

fn explain(folder: &Folder, arguments: &str) -> Run {
    let page = folder.path("page.html");
    let evidence = if arguments.contains("--property") { "60" } else { "0" };
    let fixed =
        ["explain", "-o", page.to_str().unwrap(), "--evidence", evidence, "--format", "json"];
    run(&fixed.into_iter().chain(arguments.split(' ')).collect::<Vec<_>>())
}

fn outline(done: &Run) -> String {
    let step = |step: &Value| {
        ["title", "text"]
            .map(|key| step[key].as_str().unwrap().to_owned())
            .join("\n    ")
            .trim_end()
            .to_owned()
            + "\n"
    };
    done.json()["steps"].as_array().unwrap_or_else(|| panic!("{done:?}")).iter().map(step).collect()
}

/// Each text of a picture, with where it stands.
fn texts(svg: &str) -> Vec<(&str, &str)> {
    let each = svg.lines().filter_map(|line| line.strip_prefix("<text ")?.strip_suffix("</text>"));
    each.map(|line| (line.split_once('>').unwrap().1, line.split_once(" y=").unwrap().0)).collect()
}

#[test]
fn a_broken_lock_is_told_from_the_rule_to_the_counterexample() {
    let done = explain(
        &Folder::with(&[]),
        "split_composite --property models/lock.mcf --model models/lock.slco",
    );
    assert_eq!((done.status, done.json()["verdict"].as_str()), (0, Some("violated")));
    insta::assert_snapshot!(outline(&done));
}

#[test]
fn networks_channels_and_passes_have_their_steps() {
    for (arguments, expected) in [
        (
            "broadcast_to_pairwise --model models/broadcast/system.exp",
            &["The laws", "Only one round", "check passes"][..],
        ),
        (
            "sync_to_async --model models/producer_consumer.slco",
            &["The channels", "replacing `", "check passes"],
        ),
        ("remove_unused_variables --model models/untidy.slco", &["The pass `"]),
    ] {
        let told = outline(&explain(&Folder::with(&[]), arguments));
        assert!(expected.iter().all(|words| told.contains(words)), "{told}");
    }
}

#[test]
fn plain_rewriting_has_no_check_and_a_pick_no_verdict_on_the_model() {
    let folder = Folder::with(&[]);
    let plain = explain(&folder, "double_step --model models/detours.aut --plain");
    assert!(plain.json()["verdict"].is_null() && !outline(&plain).contains("extended"));
    assert_eq!(explain(&folder, "double_step --plain --formula true").status, 2);
    let picked = explain(&folder, "double_step --model models/detours.aut --at s0=3 --hide a,b");
    let told = outline(&picked);
    assert!(
        told.contains("dangling") && !told.contains("the result\n") && told.contains("Every model"),
        "{told}"
    );
    assert_eq!(explain(&folder, "double_step --model models/detours.aut --at s0=6").status, 2);
}

#[test]
fn a_large_graph_shows_the_neighbourhood_of_a_match() {
    let ring: String =
        (0..5000).map(|state| format!("\n({state},a,{})", (state + 1) % 5000)).collect();
    let folder = Folder::with(&[("m.aut", &format!("des (0,5000,5000){ring}"))]);
    folder.run(&[
        "explain",
        "double_step",
        "--plain",
        "--model",
        "m.aut",
        "--at",
        "s0=4000",
        "-o",
        "p.html",
    ]);
    let page = folder.read("p.html");
    assert!(page.contains(">4001<") && page.contains(">4005…<") && !page.contains(">4006"));
}

#[test]
fn states_keep_their_places_and_the_picture_of_the_readme_is_current() {
    let folder = Folder::with(&[]);
    let done = explain(
        &folder,
        &format!(
            "double_step --hide a,b --model models/detours.aut --pictures {}",
            folder.path("all").display()
        ),
    );
    let steps = done.json()["steps"].as_array().unwrap().clone();
    let picture = |title: &str| {
        let number = 1 + steps.iter().position(|step| step["title"] == title).unwrap();
        assert!(
            folder
                .read(&format!("all/double_step-{number:02}.tex"))
                .starts_with("\\begin{tikzpicture}")
        );
        folder.read(&format!("all/double_step-{number:02}.svg"))
    };
    let (refused, result) =
        (picture("Candidate 1 fails the dangling condition"), picture("Candidate 2: the result"));
    let states: Vec<_> =
        texts(&refused).into_iter().filter(|(text, _)| text.parse::<u8>().is_ok()).collect();
    assert!(states.len() == 7 && states.iter().all(|state| texts(&result).contains(state)));
    let words = |svg| texts(svg).into_iter().map(|(text, _)| text).collect::<Vec<_>>();
    assert_eq!(
        words(&result),
        words(include_str!("../../docs/double-pushout.svg")),
        "docs/explaining.md says how to make it anew"
    );
}

fn odd_page() -> Folder {
    let rules = format!(
        "transformation odd {{ rule r {{ glue s, t  left {{ s -> t {{ \"{ODD}\" }} }}  right {{ s -> t {{ \"</script>\" }} }} }} }}"
    );
    let model =
        format!("des (0,4,2)\n(0,\"{ODD}\",1)\n(0,\"say(\"hi\")\",1)\n(1,\"`<i>`\",1)\n(1,b,0)");
    let folder = Folder::with(&[("t.rules", &rules), ("m.aut", &model)]);
    let done = folder.run(&[
        "explain",
        "t.rules",
        "--model",
        "m.aut",
        "-o",
        "page.html",
        "--pictures",
        "all",
        "--evidence",
        "0",
    ]);
    assert_eq!(done.status, 0, "{done:?}");
    folder
}

#[test]
fn labels_stay_text_and_the_page_needs_nothing_else() {
    let page = odd_page().read("page.html");
    assert!(
        page.contains("&lt;b&gt;&amp;amp; &#39;q&#39;") && page.contains("say(&quot;hi&quot;)")
    );
    assert!(
        !page.contains("<b>") && !page.contains("<i>") && page.matches("</script>").count() == 1
    );
    assert!(
        !page.replace("http://www.w3.org/2000/svg", "").contains("://") && !page.contains("src=")
    );
}

#[test]
fn a_browser_steps_through_a_page_by_keyboard() {
    const LEFT: char = '\u{e012}';
    const RIGHT: char = '\u{e014}';
    const HOME: char = '\u{e011}';
    let folder = odd_page();
    let Some(browser) = Browser::start(&folder.path("")) else { return };
    let shown = |selector| browser.each(selector, "it.textContent");
    browser.open(&folder.path("page.html"), "");
    let titles = browser.each("#contents", "[...it.options].map(option => option.text)").remove(0);
    let mut labels = Vec::new();
    for (number, title) in (1..).zip(titles.as_array().unwrap()) {
        let [heading] = &shown("h2")[..] else { panic!("one step is shown at a time") };
        assert_eq!(*title, format!("{number}. {}", heading.as_str().unwrap()));
        labels.extend(shown("figure text"));
        let boxes = browser.each("figure text", "it.getBoundingClientRect().toJSON()");
        // The box of a line of text has room above and below its letters.
        let side = |rect: &Value, name: &str| rect[name].as_f64().unwrap();
        let is_before = |a, b| {
            side(a, "right") <= side(b, "left")
                || side(a, "bottom") - side(a, "height") / 4.0 <= side(b, "top")
        };
        for (at, a) in boxes.iter().enumerate() {
            assert!(
                boxes[..at].iter().all(|b| is_before(a, b) || is_before(b, a)),
                "texts overlap in {title}"
            );
        }
        assert_eq!(
            browser.each(".stage", "it.scrollHeight <= it.clientHeight"),
            [true],
            "{title} fits"
        );
        browser.press(RIGHT);
    }
    assert!(
        [ODD, "</script>", "say(\"hi\")", "`<i>`"]
            .iter()
            .all(|label| labels.contains(&(*label).into())),
        "{labels:?}"
    );
    assert!(shown("b, i").is_empty());

    [HOME, RIGHT, RIGHT, LEFT].into_iter().for_each(|key| browser.press(key));
    assert_eq!(browser.each("html", "location.hash"), ["#2"]);
    let colours =
        || browser.each("figure > svg > .paper, figure .ink-plain", "getComputedStyle(it).fill");
    let light = colours();
    browser.press('d');
    assert!(!light.is_empty() && light.iter().zip(colours()).all(|(light, dark)| *light != dark));

    let saved = |key, name: &str| {
        browser.press(key);
        let mut waits = (0..600).map(|_| std::thread::sleep(Duration::from_millis(50)));
        waits
            .find_map(|()| {
                std::fs::read_to_string(folder.path(name)).ok().filter(|it| !it.is_empty())
            })
            .expect("it is saved")
    };
    assert_eq!(saved('t', "odd-02.tex"), folder.read("all/odd-02.tex"));
    let svg = saved('s', "odd-02.svg");
    browser.open(&folder.path("odd-02.svg"), "");
    assert_eq!(shown("text").len(), texts(&folder.read("all/odd-02.svg")).len(), "{svg}");
}

#[test]
fn what_is_drawn_of_a_check_is_what_was_checked() {
    let (observer, budget) = (Goal::Behaviour(Hiding::parse("b")).observer(), Default::default());
    for name in [
        "double_step",
        "fuse_local_steps",
        "broadcast_to_pairwise",
        "sync_to_async",
        "split_composite",
    ] {
        let transformation =
            transform::built_in(name).unwrap().transformation(None, &Default::default()).unwrap();
        let Stage::Rules(system) = &transformation.stages[0] else { panic!("{name} has rules") };
        let checked = reglue_rules::check(system, &observer, &budget).unwrap();
        for (checked, drawn) in
            checked.iter().zip(reglue_rules::dissect(system, &observer, &budget).unwrap())
        {
            assert_eq!(checked.passed(), drawn.check.passed());
            let [checked, shown] = [checked, &drawn.check].map(|it| it.composed.as_ref().unwrap());
            for (side, (a, b)) in [(&checked.left, &shown.left), (&checked.right, &shown.right)]
                .into_iter()
                .enumerate()
            {
                assert!(
                    reglue_bisim::related(a, b, reglue::Relation::Strong, &budget).unwrap(),
                    "{name}"
                );
                assert_eq!(
                    (drawn.places[side].len(), drawn.causes[side].len()),
                    (a.state_count(), b.edges().len())
                );
            }
        }
    }
}

#[test]
fn rules_with_nothing_in_them_still_make_a_page() {
    for body in [
        "",
        "rule r { left {} right {} }",
        "rule r { glue s  left {} right { s -> s { x } } }",
        "rule r { left { s -> t { a } } right {} }",
    ] {
        let rules = format!("transformation t {{ {body} }}");
        let folder = Folder::with(&[("t.rules", &rules), ("m.aut", "des (0,1,2)\n(0,a,1)")]);
        for more in [&["--plain"][..], &["--evidence", "0"]] {
            let done = folder
                .run(&[&["explain", "t.rules", "--model", "m.aut", "-o", "p.html"], more].concat());
            assert_eq!(done.status, 0, "{body}: {done:?}");
        }
    }
}
