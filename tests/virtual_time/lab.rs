//! The tour: each step's fault appears, and its switch cures it.

use hindsight::arena::tuning::TICK_RATE;
use hindsight::lab::{Focus, TOUR, Table};
use hindsight_netcode::{Link, TickRate};

#[test]
fn each_step_shows_its_fault_and_its_cure() {
    // The least that the fault must show, and the most that may be left of it.
    let bounds =
        [(200.0, 20.0), (0.3, 0.05), (3.0, 0.6), (90.0, 0.5), (80.0, 0.0), (60.0, 0.0), (5.0, 0.0), (550.0, 200.0)];
    assert_eq!(bounds.len(), TOUR.len());
    for (scene, (fault, cured)) in TOUR.iter().zip(bounds) {
        let [before, after] =
            [false, true].map(|is_cured| scene.measure(scene.link, TickRate::new(TICK_RATE), is_cured, 1).unwrap());
        assert!(before >= fault && after <= cured, "{}: {before} and then {after}", scene.title);
    }
}

#[test]
fn a_step_about_shots_has_no_figure_if_no_verdict_arrives() {
    let steps = Vec::from_iter(TOUR.iter().filter(|scene| matches!(scene.focus, Focus::Shots(_))));
    assert_eq!(steps.len(), 2);
    for scene in steps {
        let mut recording = scene.set_up(scene.link, TickRate::new(TICK_RATE), true, 1).run(5.0);
        assert_eq!((scene.figure_of)(&recording), 0.0);
        recording.verdicts.clear();
        assert!((scene.figure_of)(&recording).is_nan(), "{}", scene.title);
    }
}

#[test]
fn the_table_is_the_same_for_a_seed_and_follows_the_link() {
    let table = |lag| Table::measure(Link::new(lag, 5.0, 1.0), TickRate::new(TICK_RATE), 3).unwrap();
    let slow = table(150.0);
    let quick = table(50.0);
    assert_eq!(slow, table(150.0));
    assert!((85.0..115.0).contains(&(slow.rows[0].off - quick.rows[0].off)));
    assert_eq!(Table::measure(Link::new(0.0, 0.0, 100.0), TickRate::new(TICK_RATE), 3), None);
}

#[test]
fn pacing_cures_a_queue_that_is_full_already_within_seconds() {
    let scene = &TOUR[7];
    let mut lab = scene.set_up(scene.link, TickRate::new(TICK_RATE), false, 1);
    lab.run(20.0);
    scene.switch.set(&mut lab, true);
    let ages = [4.0, 3.0].map(|seconds| (scene.figure_of)(&lab.run(seconds)));
    assert!(ages[0] < 750.0 && ages[1] < 250.0, "{ages:?}");
}
